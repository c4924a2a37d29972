"""corbt/enron-emails at a pinned revision: see docs/huggingface.md. No error holds mail text."""

import os
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from pipewhy import _core
from pipewhy._checks import check_limit, check_type, raising
from pipewhy._modes import Profile
from pipewhy._session import AnyPath
from pipewhy._targets import Target, options_of
from pipewhy.adapters._adapter import AdaptedSource, Adapter
from pipewhy.errors import PipeWhyError, ReadError, Reason
from pipewhy.formats._batches import Batches, batches_of

__all__ = [
    "EnronAdapter",
    "EnronConfiguration",
    "EnronPreparationError",
    "EnronReadError",
    "EnronShard",
    "EnronSource",
    "iter_record_batches",
    "prepare_source",
]


class EnronPreparationError(PipeWhyError):
    """The revision could not be downloaded, or is not whole in the cache."""


class EnronReadError(ReadError):
    """Its `records_seen` says how many records had been given before it."""


@dataclass(frozen=True)
class EnronConfiguration:
    """Making one opens nothing. A token is read only from the variable that `token_env` names."""

    cache: AnyPath
    revision: str
    _: KW_ONLY
    offline: bool = False
    source_limit: int = 512 << 20
    metadata_limit: int = 4 << 20
    endpoint: str | None = None
    token_env: str | None = None

    def __post_init__(self) -> None:
        check_type("revision", self.revision, str)
        check_type("offline", self.offline, bool)
        check_limit("source_limit", self.source_limit)
        check_limit("metadata_limit", self.metadata_limit)
        _core.check_hub_request(self._target())

    def _target(self, **more: object) -> Target:
        settings = {**vars(self), "cache": os.fspath(self.cache), **more}
        settings["source_version"] = settings.pop("revision")
        return Target("enron", options=options_of(settings), exact=True, enron=True)


@dataclass(frozen=True)
class EnronShard:
    path: str
    """Within the repository."""
    size: int
    sha256: str


@dataclass(frozen=True)
class EnronSource(AdaptedSource):
    """What `prepare_source` returns. Nothing that takes it makes a network request."""

    configuration: EnronConfiguration
    shards: tuple[EnronShard, ...]
    records: int | None
    """How many the revision declares, and a full read must find."""
    source_id: str = "corbt/enron-emails"

    @property
    def revision(self) -> str:
        return self.configuration.revision

    def _target(self, version: str | None) -> Target:
        if version is not None and version != self.revision:
            return Target(self.source_id, open=partial(self._refuse, version))
        return replace(self.configuration._target(), name=self.source_id)

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        if version != self.revision:
            self._refuse(version)
        yield from _read(self, profile, batch_records=batch_size)

    def _refuse(self, version: str) -> NoReturn:
        raise EnronReadError(
            Reason.VERSION_MISMATCH,
            f"the source was prepared at the revision {self.revision}, not {version}",
            "Prepare a source for that revision.",
        )


def prepare_source(configuration: EnronConfiguration) -> EnronSource:
    """Downloads what the cache lacks of the revision, unless offline, and verifies all of it."""
    check_type("configuration", configuration, EnronConfiguration)
    fixed = replace(configuration, cache=Path(configuration.cache).absolute())
    with raising(EnronPreparationError):
        records, shards = _core.prepare_revision(fixed._target())
    return EnronSource(fixed, tuple(EnronShard(*shard) for shard in shards), records)


def iter_record_batches(
    source: EnronSource,
    *,
    batch_records: int = 65_536,
    batch_words: int = 1_048_576,
    profile: str = Profile.STRICT,
) -> Batches:
    """The mails in order. Only an iteration that has ended has verified them all."""
    check_type("source", source, EnronSource)
    check_limit("batch_records", batch_records)
    check_limit("batch_words", batch_words)
    return _read(source, profile, batch_records=batch_records, batch_words=batch_words)


def _read(source: EnronSource, profile: str, **options: object) -> Batches:
    # The worker waits for the caller, so no deadline could tell a slow one from a slow decoder.
    target = source.configuration._target(timeout_ms=_core.UNLIMITED, **options)
    with raising(EnronReadError):
        yield from batches_of(_core.Dataset.resolve(target).records(profile), profile)


class EnronAdapter(Adapter[EnronSource]):
    _SOURCE, _KIND = EnronSource, "enron"
    _ROOT_KIND, _DATASET = "repository", "train"
