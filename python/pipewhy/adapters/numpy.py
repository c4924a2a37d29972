"""A NumPy array as a source."""

from dataclasses import dataclass, field

from pipewhy import _core
from pipewhy._frames import Foreign
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import NumpyLimits, NumpyReadError, NumpySchema
from pipewhy.formats._declared import Declaration

__all__ = ["NumpyAdapter", "NumpySource"]


@dataclass(frozen=True, eq=False)
class NumpySource(FrameSource):
    _FORMAT, _SCHEMA, _LIMITS, _ERROR = "numpy", NumpySchema, NumpyLimits, NumpyReadError

    source_id: str
    values: Foreign = field(repr=False)
    schema: NumpySchema | None = None
    limits: NumpyLimits | None = None

    def _open(self, declaration: Declaration) -> _core.Frame:
        return declaration.whole(self.values)


class NumpyAdapter(Adapter[NumpySource]):
    _SOURCE, _KIND = NumpySource, "numpy"
