"""Lets a request get past a column that cannot be read, if it leaves that column out."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipewhy import _core
from pipewhy.errors import PipeWhyError, Reason


@dataclass(frozen=True)
class Unused:
    """The choice of columns in a request, as it was typed."""

    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    key: tuple[str, ...] = ()

    def has(self, name: str, names: Sequence[str]) -> bool:
        """Whether that one of a table's columns is left out."""
        if self.columns and not _core.names_column(self.columns + self.key, name, names):
            return True
        return _core.names_column(self.ignore, name, names)


NO_COLUMNS = Unused()


def unsupported(name: str, holds: str, remedy: str = "Convert it") -> PipeWhyError:
    detail = f"column '{name}' holds {holds}, which Arrow has no type for"
    return PipeWhyError(Reason.UNSUPPORTED_TYPE, detail, f"{remedy}, or leave it out.")


@dataclass(frozen=True)
class StandIns:
    """Those of one table, with what its report should say of how it was read."""

    unused: Unused
    notes: list[str] = field(default_factory=list)

    def text_for(self, name: str, names: Sequence[str], error: PipeWhyError) -> str:
        """For each cell of a column that gave this error, which is raised if the column is used.

        It is new each time, so that no later request can find the column the same in a snapshot.
        """
        if not self.unused.has(name, names):
            raise error
        self.notes.append(
            f"Column '{name}' cannot be read, and a placeholder stands for its values."
        )
        return f"unreadable {uuid.uuid4().hex}"
