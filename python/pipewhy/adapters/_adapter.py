"""What every adapter offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Generic, TypeVar

from pipewhy._checks import check_limit, check_type, mistake
from pipewhy._modes import Profile
from pipewhy._targets import Source
from pipewhy.formats._batches import Batches


class Coverage(StrEnum):
    COMPLETE = "COMPLETE"
    PARTIAL = "PARTIAL"
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True)
class Capabilities:
    kind: str
    discovery: bool = True
    pinned_reads: bool = True
    offline: bool = True
    historical_versions: bool = False  # A version can be read only while the source has its data.
    lineage: bool = False


@dataclass(frozen=True)
class Artifact:
    id: int
    name: str
    kind: str
    parent: int | None = None


@dataclass(frozen=True)
class Discovery:
    """Its coverage is of the configured scope, and does not say that anything is readable."""

    artifacts: tuple[Artifact, ...]
    coverage: Coverage = Coverage.COMPLETE

    def __iter__(self) -> Iterator[Artifact]:
        return iter(self.artifacts)

    def __len__(self) -> int:
        return len(self.artifacts)


@dataclass(frozen=True)
class Lineage:
    edges: tuple[tuple[int, int], ...] = ()
    coverage: Coverage = Coverage.UNKNOWN
    reasons: tuple[str, ...] = ("UPSTREAM_LINEAGE_NOT_PROVIDED",)


class AdaptedSource(Source):
    source_id: str

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        raise NotImplementedError


S = TypeVar("S", bound=AdaptedSource)


class Adapter(Generic[S]):
    """A source as two artifacts: 0 is its root, and 1 its dataset. Only `read` opens it."""

    _SOURCE: ClassVar[type[AdaptedSource]]
    _KIND: ClassVar[str]
    _ROOT_KIND, _DATASET = "root", "records"

    source: S

    def __init__(self, source: S) -> None:
        check_type("source", source, self._SOURCE)
        self.source = source

    def capabilities(self) -> Capabilities:
        return Capabilities(self._KIND)

    def discover(self, artifact: int | None = None, *, limit: int | None = None) -> Discovery:
        """That artifact and those below it, or all. Beyond `limit` of them, it is partial."""
        if artifact not in (None, 0, 1):
            raise mistake(f"there is no artifact {artifact}")
        if limit is not None:
            check_limit("limit", limit)
        root = Artifact(0, self.source.source_id, self._ROOT_KIND)
        found = (root, Artifact(1, self._DATASET, "dataset", 0))[artifact:]
        return Discovery(
            found[:limit], Coverage.COMPLETE if found[:limit] == found else Coverage.PARTIAL
        )

    def read(
        self, source_version: str, *, batch_size: int | None = None, profile: str = Profile.STRICT
    ) -> Batches:
        """The dataset at exactly this version. Its batches are provisional until it has ended.

        A batch has `batch_size` records at most, or fewer if the source's limits say so.
        """
        check_type("a source version", source_version, str)
        if batch_size is not None:
            check_limit("batch_size", batch_size)
        return self.source._read(source_version, batch_size, profile)

    def lineage(self) -> Lineage:
        """No source tells where its data came from. Declare that in a scan or in pipewhy.toml."""
        return Lineage()
