"""Batches of records, as the readers give them."""

from collections.abc import Generator
from functools import cached_property

from pipewhy import _core


class RecordBatch:
    """Some records of a source. They are provisional until its read has ended without an error."""

    def __init__(self, batch: _core.Batch, profile: str) -> None:
        self._batch = batch
        self._profile = profile

    def __len__(self) -> int:
        return len(self._batch)

    @property
    def words(self) -> memoryview:
        """The records' canonical values in unsigned 64-bit words: see docs/fingerprint.md."""
        return memoryview(self._encoded[0]).cast("Q")

    @property
    def offsets(self) -> memoryview:
        """For each record, the index of its first word."""
        return memoryview(self._encoded[1]).cast("Q")

    @cached_property
    def _encoded(self) -> tuple[bytes, bytes]:
        return self._batch.encode(self._profile)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._batch.export()

    def __repr__(self) -> str:
        return f"<RecordBatch of {len(self):,} records>"


Batches = Generator[RecordBatch, None, None]


def batches_of(stream: _core.BatchStream, profile: str) -> Batches:
    try:
        while (batch := stream.next()) is not None:
            yield RecordBatch(batch, profile)
    finally:
        stream.close()
