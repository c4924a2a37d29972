"""The short way: see docs/python.md."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypedDict, Unpack, overload

from pipewhy import _core
from pipewhy._results import Diff, Investigation
from pipewhy._targets import (
    AnyPath,
    Bounds,
    Criteria,
    Names,
    Source,
    Target,
    is_named,
    names_of,
    target_of,
)
from pipewhy.errors import ConfigurationError, Reason
from pipewhy.snapshots import LocalSnapshotStore, Scan, Snapshot


class Settings(TypedDict, total=False):
    """What every operation takes, as every command takes the flags of these names."""

    config: AnyPath | None
    store: AnyPath | None
    backend: str
    threads: int | None
    memory_limit: int | str | None


class DiffOptions(Settings, total=False):
    key: Names
    profile: str | None
    ordered: bool
    columns: Names
    ignore: Names
    abs_tol: Bounds
    rel_tol: Bounds
    limit: int
    values: bool
    findings: bool | None
    client: object


class _ScanOptions(Settings, total=False):
    retain: str | None
    sketch_bytes: int | None
    tag: str | None
    profile: str | None
    ordered: bool
    columns: Names
    ignore: Names
    client: object


def _mistake(detail: str, remedy: str = "") -> ConfigurationError:
    return ConfigurationError(Reason.INVALID_ARGUMENT, detail, remedy)


def open_session(settings: Settings, *, find_config: bool) -> _core.Session:
    if unknown := settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    config, store, memory = (
        settings.get("config"),
        settings.get("store"),
        settings.get("memory_limit"),
    )
    return _core.Session.open(
        None if config is None else os.fsencode(config),
        find_config,
        None if store is None else os.fsencode(store),
        settings.get("backend", "auto"),
        settings.get("threads"),
        None if memory is None else str(memory),
    )


def diff(
    old: object,
    new: object,
    *,
    key: Names = None,
    profile: str | None = None,
    ordered: bool = False,
    columns: Names = None,
    ignore: Names = None,
    abs_tol: Bounds = None,
    rel_tol: Bounds = None,
    limit: int = 5,
    values: bool = True,
    findings: bool | None = None,
    client: object = None,
    **settings: Unpack[Settings],
) -> Diff:
    """Compares two datasets, as `pipewhy diff` does.

    Each is a path, a configured source, a snapshot, a DataFrame, an array, or anything with
    `__arrow_c_stream__`. One that cannot be read makes the verdict `unknown`: only a mistake in
    the request raises. `limit` is how many rows of each kind the report shows, and `values=False`
    keeps every cell's value out of it. With a `distributed.Client` as `client`, partitions are
    hashed on its workers, and `findings` are off unless they are asked for.
    """
    if limit < 0:
        raise _mistake("limit is negative")
    session = open_session(settings, find_config=is_named(old) or is_named(new))
    criteria = Criteria(profile, key, ordered, columns, ignore, abs_tol, rel_tol)
    report, rows = session.diff(
        target_of(old, "old", session, client, criteria.unused(), reread=True),
        target_of(new, "new", session, client, criteria.unused(), reread=True),
        criteria,
        limit,
        bool(values),
        client is None if findings is None else bool(findings),
    )
    return Diff(report, rows)


def fingerprint(
    data: object,
    *,
    profile: str | None = None,
    columns: Names = None,
    ignore: Names = None,
    client: object = None,
    **settings: Unpack[Settings],
) -> str:
    """The 48 hexadecimal digits that a scan would record. Nothing is saved.

    The order of rows and columns does not count, and nor does where the table is held.
    Raises PipeWhyError if it cannot be read.
    """
    session = open_session(settings, find_config=is_named(data))
    criteria = Criteria(profile, columns=columns, ignore=ignore)
    target = target_of(data, "the data", session, client, criteria.unused(), reread=False)
    return session.fingerprint(target, criteria)


@overload
def scan(  # type: ignore[overload-overlap]
    data: Mapping[str, object] | None = None,
    *,
    key: Names | Mapping[str, Names] = None,
    inputs: Mapping[str, Names] | None = None,
    **options: Unpack[_ScanOptions],
) -> Scan: ...
@overload
def scan(
    data: object,
    *,
    name: str | None = None,
    key: Names = None,
    inputs: Names = None,
    **options: Unpack[_ScanOptions],
) -> Snapshot: ...
def scan(
    data: object = None,
    *,
    name: str | None = None,
    key: Any = None,
    inputs: Any = None,
    retain: str | None = None,
    sketch_bytes: int | None = None,
    tag: str | None = None,
    profile: str | None = None,
    ordered: bool = False,
    columns: Names = None,
    ignore: Names = None,
    client: object = None,
    **settings: Unpack[Settings],
) -> Scan | Snapshot:
    """Saves snapshots, as `pipewhy scan` does. What cannot be read is saved as unavailable.

    One dataset gives its Snapshot, and needs a `name` unless it is a path. A mapping from names to
    datasets gives a Scan, as no argument does for all the configured sources. `inputs` lists all
    that a dataset is made from, and is empty for a root. With a mapping, `key` and `inputs` may be
    mappings by name too.
    """
    session = open_session(settings, find_config=True)
    if sketch_bytes is not None and sketch_bytes < 0:
        raise _mistake("sketch_bytes is negative")
    several = data is None or isinstance(data, Mapping)
    keys, key = (key, None) if isinstance(key, Mapping) else ({}, key)
    criteria = Criteria(profile, key, ordered, columns, ignore)
    if several and (name is not None or not isinstance(inputs, Mapping | None)):
        raise _mistake("name, and a list of inputs, apply to one dataset")

    def given(dataset: object, called: str | None, made_from: Names) -> Target:
        if isinstance(dataset, Snapshot):
            raise _mistake("a snapshot cannot be scanned again")
        if called is None and not (is_named(dataset) or isinstance(dataset, Source)):
            raise _mistake("data that is no file needs a name", 'Add name="orders".')
        own_key = names_of(keys.get(called))
        unused = criteria.unused(own_key)
        target = target_of(dataset, called or "", session, client, unused, reread=criteria.auto_key)
        return replace(
            target,
            name=target.name if called is None else called,
            key=own_key,
            inputs=None if made_from is None else names_of(made_from),
        )

    if not several:
        targets = [given(data, name, inputs)]
    else:
        datasets, inputs = (data if isinstance(data, Mapping) else {}), inputs or {}
        if data is not None and not datasets:
            raise _mistake("there is no dataset in the mapping")
        if strangers := (keys.keys() | inputs.keys()) - datasets.keys():
            raise _mistake(f"key or inputs name {min(strangers)!r}, which is not in the mapping")
        targets = [given(datasets[called], called, inputs.get(called)) for called in datasets]
    result = save(session, targets, criteria, retain, tag, sketch_bytes)
    return result if several else next(iter(result.values()))


def save(
    session: _core.Session,
    targets: list[Target],
    criteria: Criteria,
    retain: str | None,
    tag: str | None,
    sketch_bytes: int | None = None,
) -> Scan:
    report, snapshots = session.scan(targets, criteria, retain, sketch_bytes, tag)
    store = LocalSnapshotStore(os.fsdecode(session.store))
    return Scan(report, [Snapshot(forms, store) for forms in snapshots])


def why(
    name: str | None,
    old: AnyPath = "latest~1",
    new: AnyPath = "latest",
    *,
    profile: str | None = None,
    values: bool = True,
    findings: bool = True,
    **settings: Unpack[Settings],
) -> Investigation:
    """Follows one dataset's change to where it entered, as `pipewhy why` does.

    `old` and `new` are its `--from` and `--to`: each a tag, `latest~N` or a folder.
    """
    session = open_session(settings, find_config=True)
    report, conclusive = session.investigate(
        os.fsencode(old), os.fsencode(new), name, Criteria(profile), bool(values), bool(findings)
    )
    return Investigation(report, conclusive)


def incidents(
    old: AnyPath = "latest~1",
    new: AnyPath = "latest",
    *,
    profile: str | None = None,
    values: bool = True,
    findings: bool = True,
    **settings: Unpack[Settings],
) -> Investigation:
    """Groups all that changed under where it started, as `pipewhy incidents` does."""
    return why(None, old, new, profile=profile, values=values, findings=findings, **settings)
