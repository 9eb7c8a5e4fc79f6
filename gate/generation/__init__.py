"""Makes cases from documents: documents -> passages -> drafts -> checks -> rows of a dataset."""

from gate.generation.drafts import Batch, DropReason, as_rows, draft_by_rule
from gate.generation.passages import Material

__all__ = ["Batch", "DropReason", "Material", "as_rows", "draft_by_rule"]
