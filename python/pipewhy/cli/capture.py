"""Captures one declared source."""

from pipewhy._checks import check_type
from pipewhy._modes import Profile, Retention
from pipewhy._options import Criteria, Names
from pipewhy._scan import save
from pipewhy._session import open_session
from pipewhy._targets import Source
from pipewhy.snapshots import LocalSnapshotStore, Snapshot

__all__ = ["scan_source"]


def scan_source(
    source: Source,
    store: LocalSnapshotStore,
    source_version: str | None = None,
    *,
    retain: str = Retention.DATASET,
    profile: str = Profile.STRICT,
    backend: str = "auto",
    key: Names = None,
    tag: str | None = None,
) -> Snapshot:
    """Saves a snapshot of a source from pipewhy.adapters. No pipewhy.toml has a say in it.

    It is COMPLETE only if the whole source was read and verified, and had `source_version` if that
    is given. Otherwise it is UNAVAILABLE, with a reason and no records.
    """
    check_type("source", source, Source)
    session = open_session({"store": store, "backend": backend}, find_config=False)
    scan = save(session, [source._target(source_version)], Criteria(profile, key), retain, tag)
    return next(iter(scan.values()))
