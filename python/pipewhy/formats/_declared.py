"""DataFrames and arrays under a declared schema, limits and source version."""

from dataclasses import dataclass

from pipewhy import _core, _frames
from pipewhy._frames import Foreign
from pipewhy._targets import Options
from pipewhy.errors import ReadError, _raising
from pipewhy.formats._frame_schemas import FrameSchema, NumpySchema, PandasSchema
from pipewhy.formats._limits import NumpyLimits, PandasLimits, check_optional


class PandasReadError(ReadError):
    pass


class NumpyReadError(ReadError):
    pass


@dataclass(frozen=True)
class Declaration:
    """As in src/engine/frames/declared_frame.h."""

    format: str
    schema: FrameSchema | None
    records: PandasLimits | NumpyLimits
    version: str | None = None
    observe_twice: bool = False

    @property
    def descriptor(self) -> str | None:
        return None if self.schema is None else self.schema._text()

    @property
    def field_ids(self) -> list[int]:
        return [] if self.schema is None else self.schema._ids()

    @property
    def limits(self) -> Options:
        return self.records._options()

    @property
    def staging_bytes(self) -> int | None:
        return self.records.staging_bytes

    def partition(self, data: Foreign) -> _core.Frame:
        """Of data in memory."""
        if self.schema is None:
            return _frames.opener(data, _core.UNLIMITED, self.limits)()
        return self.schema._frame(data, self.limits)

    def whole(self, data: Foreign) -> _core.Frame:
        """Of data in memory that is the only partition."""
        frame = self.partition(data)
        return _core.declared_frame(self, frame, [frame])


def pandas_source_version(
    frame: Foreign, *, schema: PandasSchema | None = None, limits: PandasLimits | None = None
) -> str:
    """A SHA-256 of the schema and of the records in order. Raises PandasReadError."""
    with _raising(PandasReadError):
        check_optional("schema", schema, PandasSchema)
        check_optional("limits", limits, PandasLimits)
        declaration = Declaration("pandas", schema, limits or PandasLimits())
        return declaration.whole(frame).source_version("")


def numpy_source_version(
    values: Foreign, *, schema: NumpySchema | None = None, limits: NumpyLimits | None = None
) -> str:
    """A SHA-256 of the schema and of the rows in order. Raises NumpyReadError."""
    with _raising(NumpyReadError):
        check_optional("schema", schema, NumpySchema)
        check_optional("limits", limits, NumpyLimits)
        declaration = Declaration("numpy", schema, limits or NumpyLimits())
        return declaration.whole(values).source_version("")
