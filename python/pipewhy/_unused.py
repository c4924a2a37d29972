"""Lets a request get past a column that cannot be read, if it leaves that column out."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from pipewhy.errors import PipeWhyError


def _is_among(name: str, typed: Iterable[str]) -> bool:
    return any(name.casefold().split() == other.casefold().split() for other in typed)


@dataclass(frozen=True)
class Unused:
    """The columns that a request leaves out."""

    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    key: tuple[str, ...] = ()

    def stand_in(self, name: str, error: PipeWhyError, notes: list[str]) -> str:
        """The text for each cell of a column that gave this error, which is raised if it is used.

        It is new each time, so that no later request can find the column the same in a snapshot.
        """
        unchosen = bool(self.columns) and not _is_among(name, self.columns + self.key)
        if not unchosen and not _is_among(name, self.ignore):
            raise error
        notes.append(f"Column '{name}' cannot be read, and a placeholder stands for its values.")
        return f"unreadable {uuid.uuid4().hex}"


NO_COLUMNS = Unused()
