"""The bounds on a read. One that is None has the default of docs/limits.md."""

from dataclasses import dataclass, field

from pipewhy import _core
from pipewhy._checks import check_limit, check_type
from pipewhy._targets import Options, options_of

_OF_FRAMES = ("staging_bytes", "graph_bytes", "partition_count")  # No file has these.


@dataclass(frozen=True)
class Limits:
    def __post_init__(self) -> None:
        for name, value in self._numbers().items():
            check_limit(name, value)
        _core.check_options(self._options())

    def _numbers(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if v is not None and k != "records"}

    def _options(self) -> Options:
        return options_of({k: v for k, v in self._numbers().items() if k not in _OF_FRAMES})


@dataclass(frozen=True, kw_only=True)
class FileLimits(Limits):
    source_bytes: int | None = None
    field_bytes: int | None = None
    field_count: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None
    max_records: int | None = None


@dataclass(frozen=True, kw_only=True)
class CsvLimits(FileLimits):
    record_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class _JsonLimits(FileLimits):
    number_bytes: int | None = None
    decimal_exponent: int | None = None


@dataclass(frozen=True, kw_only=True)
class JsonlLimits(_JsonLimits):
    line_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class JsonDocumentLimits(_JsonLimits):
    document_bytes: int | None = None


class ParquetLimits(FileLimits):
    pass


@dataclass(frozen=True, kw_only=True)
class AvroLimits(FileLimits):
    metadata_bytes: int | None = None
    metadata_entries: int | None = None
    schema_bytes: int | None = None
    schema_depth: int | None = None
    compressed_block_bytes: int | None = None
    decompressed_block_bytes: int | None = None
    block_records: int | None = None


@dataclass(frozen=True)
class WorkerLimits(Limits):
    memory_bytes: int | None = None
    timeout_ms: int | None = None
    frame_bytes: int | None = None
    output_bytes: int | None = None


class AvroWorkerLimits(WorkerLimits):
    pass


class DaskWorkerLimits(WorkerLimits):
    pass


class ParquetWorkerLimits(WorkerLimits):
    pass


# The rest take their arguments by position too, so the order of their fields is fixed.


@dataclass(frozen=True)
class PandasLimits(Limits):
    max_records: int | None = None
    field_count: int | None = None
    field_bytes: int | None = None
    staging_bytes: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None


@dataclass(frozen=True)
class NumpyLimits(Limits):
    max_records: int | None = None
    field_count: int | None = None
    staging_bytes: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None


@dataclass(frozen=True)
class DaskLimits(Limits):
    records: PandasLimits = field(default_factory=PandasLimits)
    graph_bytes: int | None = None
    partition_count: int | None = None

    def __post_init__(self) -> None:
        check_type("records", self.records, PandasLimits)
        super().__post_init__()


@dataclass(frozen=True)
class DaskArrayLimits(Limits):
    records: NumpyLimits = field(default_factory=NumpyLimits)
    graph_bytes: int | None = None
    partition_count: int | None = None

    def __post_init__(self) -> None:
        check_type("records", self.records, NumpyLimits)
        super().__post_init__()
