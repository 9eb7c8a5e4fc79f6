"""What can go wrong. A `RagateError` stops the run; a `CaseError` costs one case its scores.

An error's kind is its class, and its parts are attributes. The message is made from them and is never read back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

_WHERE_TO_SEE = "the rest may quote private text, so see it with `ragate validate` on your machine"


class FilePlace(str):
    """A place in a file. It reads as "ragate.yml line 7", and keeps the file and the line for an annotation."""

    file: str
    line: int | None

    @classmethod
    def of(cls, file: str, line: int | None = None, detail: str = "") -> Self:
        """`detail` is shown last, as in " row 3" or ", column 12"."""
        place = cls(f"{file} line {line}{detail}" if line else file + detail)
        place.file, place.line = file, line
        return place


class RagateError(Exception):
    """Something the user can mend. The command prints it as one message and exits with 2.

    `place` says where, as it is shown: "cases.csv row 7". `key` names the spec's key that is at fault, such as
    "judge.model", for code that does not know the spec's lines. It is also the place, unless one is given.

    Text from the user's cases, documents or app goes in by `quoting`, or under `private_errors`. Whatever is published
    without texts then shows `without_text()`.
    """

    public_wording: tuple[str, str | None] | None = None
    """The problem and the fix without the user's text, if they hold any."""

    def __init__(
        self, problem: str, *, place: str | None = None, fix: str | None = None, key: str | None = None
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.place = place or key
        self.fix = fix
        self.key = key

    @property
    def file(self) -> str | None:
        """The file at fault. A place that is only a name is taken for one, so check that the file exists."""
        return self.place.file if isinstance(self.place, FilePlace) else self.place

    @property
    def line(self) -> int | None:
        return self.place.line if isinstance(self.place, FilePlace) else None

    def quoting(self, text: str | None) -> Self:
        """Adds text that may be private to the problem, in brackets, and returns the error."""
        if text:
            self.public_wording = self.public_wording or (self.problem, self.fix)
            self.problem += f" ({text})"
        return self

    def without_text(self) -> "RagateError":
        """Returns the error as it may be shown where the user's texts may not."""
        if self.public_wording is None:
            return self
        problem, fix = self.public_wording
        return RagateError(problem, place=self.place, fix="; ".join(filter(None, [fix, _WHERE_TO_SEE])), key=self.key)

    def __str__(self) -> str:
        message = f"{self.place}: {self.problem}" if self.place else self.problem
        return f"{message}; {self.fix}" if self.fix else message


class NoSuchFileError(RagateError):
    """A file is not there. `similar` is the name of a neighbour that may have been meant."""

    similar: str | None = None


class MissingSecretError(RagateError):
    """The judge's key, or a variable that the target requires, is not set. On a fork this skips the run."""


class OptionError(ValueError):
    """A value in the spec is refused. The spec's loader adds the line.

    In a model's validator, word `problem` to follow the key, as in "must be a list": the loader puts the key first.
    """

    def __init__(self, problem: str, fix: str | None = None) -> None:
        super().__init__(f"{problem}; {fix}" if fix else problem)
        self.problem = problem
        self.fix = fix


class CaseError(Exception):
    """One request could not be judged. It becomes an errored score, and is never cached."""


@contextmanager
def private_errors(problem: str) -> Iterator[None]:
    """Has every error of the block, which reads the user's texts, say only its place and `problem` in public."""
    try:
        yield
    except NoSuchFileError:
        raise
    except RagateError as error:
        error.public_wording = problem, None
        raise
