"""Makes cases from documents: documents -> passages -> drafts -> checks -> rows of a dataset."""
