"""The readers of files. Each takes a path, or a SourceOpener in its place."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

from pipewhy import _core
from pipewhy._checks import check_optional, invalid, raising
from pipewhy._modes import Profile
from pipewhy._session import AnyPath
from pipewhy._targets import Target, options_of
from pipewhy.errors import PipeWhyError, ReadError, Reason
from pipewhy.formats import _file_schemas as schemas
from pipewhy.formats import _limits as bounds
from pipewhy.formats._batches import Batches, RecordBatch, batches_of
from pipewhy.formats._openers import SourceOpener, staged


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
    limits: type[bounds.FileLimits]
    error: type[ReadError]

    def target(
        self,
        name: str | bytes,
        path: AnyPath | None,
        version: str | None,
        schema: schemas.FileSchema | None,
        limits: bounds.FileLimits | None,
        worker_limits: bounds.WorkerLimits | None,
    ) -> Target:
        check_optional("a source version", version, str)
        check_optional("schema", schema, self.schema)
        check_optional("limits", limits, self.limits)
        check_optional("worker_limits", worker_limits, bounds.WorkerLimits)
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
        limits: bounds.FileLimits | None,
        worker_limits: bounds.WorkerLimits | None,
        profile: str,
    ) -> Batches:
        with raising(self.error):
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
                raise invalid("a source is a path or a SourceOpener")
            limit = (limits.source_bytes if limits else None) or _core.UNLIMITED
            with staged(source, target, version, limit) as dataset:
                yield from batches_of(dataset.records(profile), profile)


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
    worker_limits: bounds.ParquetWorkerLimits | None = None,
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
    worker_limits: bounds.AvroWorkerLimits | None = None,
    profile: str = Profile.STRICT,
) -> tuple[RecordBatch, ...]:
    """All the batches, once every check has passed. Raises AvroReadError."""
    return tuple(AVRO.read(path, sha256_hex, schema, limits, worker_limits, profile))
