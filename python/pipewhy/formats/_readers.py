"""The readers of files. Each takes a path, or a SourceOpener in its place."""

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pipewhy import _core
from pipewhy._modes import Profile
from pipewhy._targets import AnyPath, Target, options_of
from pipewhy.errors import PipeWhyError, ReadError, Reason, _invalid, _raising
from pipewhy.formats import _file_schemas as schemas
from pipewhy.formats import _limits as bounds
from pipewhy.formats._batches import Batches, RecordBatch, batches_of
from pipewhy.formats._boundary import SourceOpener, call_opener, read_some


class CsvReadError(ReadError):
    pass


class JsonlReadError(ReadError):
    pass


class JsonDocumentReadError(ReadError):
    pass


class ParquetReadError(ReadError):
    pass


class AvroReadError(ReadError):
    pass


@dataclass(frozen=True)
class FileFormat:
    schema: type[schemas.FileSchema]
    limits: type[bounds.Limits]
    error: type[ReadError]

    def target(
        self,
        name: str | bytes,
        path: AnyPath | None,
        version: str | None,
        schema: schemas.FileSchema | None,
        limits: bounds.Limits | None,
        worker_limits: bounds.WorkerLimits | None,
    ) -> Target:
        bounds.check_optional("a source version", version, str)
        bounds.check_optional("schema", schema, self.schema)
        bounds.check_optional("limits", limits, self.limits)
        bounds.check_optional("worker_limits", worker_limits, bounds.WorkerLimits)
        options = options_of({"kind": self.schema._KIND, "source_version": version})
        for given in (limits, worker_limits):
            options += () if given is None else given._options()
        _core.check_options(options)
        # To the engine, "-" is standard input.
        file = None if path is None else os.fsencode("./-" if os.fspath(path) == "-" else path)
        return Target(name, file, options, None if schema is None else schema._text(), exact=True)

    def read(
        self,
        source: AnyPath | SourceOpener,
        version: str | None,
        schema: schemas.FileSchema | None,
        limits: bounds.Limits | None,
        worker_limits: bounds.WorkerLimits | None,
        profile: str,
    ) -> Batches:
        with _raising(self.error):
            path = source if isinstance(source, str | os.PathLike) else None
            name = "the opened source" if path is None else os.fsencode(path)
            target = self.target(name, path, version, schema, limits, worker_limits)
            if path is not None:
                if Path(path).is_dir():
                    detail = f"{os.fspath(path)}: it is not a regular file"
                    raise PipeWhyError(Reason.UNSUPPORTED_SOURCE, detail)
                yield from batches_of(_core.Dataset.resolve(target).records(profile), profile)
                return
            if not callable(source):
                raise _invalid("a source is a path or a SourceOpener")
            limit = getattr(limits, "source_bytes", None) or _core.UNLIMITED
            with _staged(source, target, version, limit) as dataset:
                yield from batches_of(dataset.records(profile), profile)


@contextmanager
def _staged(
    opener: SourceOpener, target: Target, version: str | None, limit: int
) -> Iterator[_core.Dataset]:
    failure: BaseException | None = None
    with call_opener(opener, version, limit) as stream:
        try:
            yield _core.Dataset.stage(target, partial(read_some, stream))
        except BaseException as error:
            failure = error
            raise
    if failure is not None:  # An opener that swallows it does not make the read complete.
        raise failure


CSV = FileFormat(schemas.CsvSchema, bounds.CsvLimits, CsvReadError)
JSONL = FileFormat(schemas.JsonlSchema, bounds.JsonlLimits, JsonlReadError)
JSON_DOCUMENT = FileFormat(
    schemas.JsonDocumentSchema, bounds.JsonDocumentLimits, JsonDocumentReadError
)
PARQUET = FileFormat(schemas.ParquetSchema, bounds.ParquetLimits, ParquetReadError)
AVRO = FileFormat(schemas.AvroSchema, bounds.AvroLimits, AvroReadError)


def csv_field_character_limit() -> int:
    """That of Python's `csv` module, which PipeWhy neither uses nor changes."""
    return csv.field_size_limit()


def iter_csv_batches(
    path: AnyPath | SourceOpener,
    *,
    sha256_hex: str | None = None,
    schema: schemas.CsvSchema | None = None,
    limits: bounds.CsvLimits | None = None,
    profile: str = Profile.STRICT,
) -> Batches:
    """The batches are provisional until the iterator has ended. Raises CsvReadError."""
    return CSV.read(path, sha256_hex, schema, limits, None, profile)


def iter_jsonl_batches(
    path: AnyPath | SourceOpener,
    *,
    sha256_hex: str | None = None,
    schema: schemas.JsonlSchema | None = None,
    limits: bounds.JsonlLimits | None = None,
    profile: str = Profile.STRICT,
) -> Batches:
    """The batches are provisional until the iterator has ended. Raises JsonlReadError."""
    return JSONL.read(path, sha256_hex, schema, limits, None, profile)


def iter_json_document_batches(
    path: AnyPath | SourceOpener,
    *,
    sha256_hex: str | None = None,
    schema: schemas.JsonDocumentSchema | None = None,
    limits: bounds.JsonDocumentLimits | None = None,
    profile: str = Profile.STRICT,
) -> Batches:
    """The batches are provisional until the iterator has ended. Raises JsonDocumentReadError."""
    return JSON_DOCUMENT.read(path, sha256_hex, schema, limits, None, profile)


def read_parquet_batches(
    path: AnyPath | SourceOpener,
    *,
    sha256_hex: str | None = None,
    schema: schemas.ParquetSchema | None = None,
    limits: bounds.ParquetLimits | None = None,
    worker_limits: bounds.WorkerLimits | None = None,
    profile: str = Profile.STRICT,
) -> tuple[RecordBatch, ...]:
    """All the batches, once every check has passed. Raises ParquetReadError."""
    return tuple(PARQUET.read(path, sha256_hex, schema, limits, worker_limits, profile))


def read_avro_batches(
    path: AnyPath | SourceOpener,
    *,
    sha256_hex: str | None = None,
    schema: schemas.AvroSchema | None = None,
    limits: bounds.AvroLimits | None = None,
    worker_limits: bounds.WorkerLimits | None = None,
    profile: str = Profile.STRICT,
) -> tuple[RecordBatch, ...]:
    """All the batches, once every check has passed. Raises AvroReadError."""
    return tuple(AVRO.read(path, sha256_hex, schema, limits, worker_limits, profile))
