"""A pandas DataFrame as a source."""

from dataclasses import dataclass, field

from pipewhy import _core
from pipewhy._frames import Foreign
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import PandasLimits, PandasReadError, PandasSchema
from pipewhy.formats._declared import Declaration

__all__ = ["PandasAdapter", "PandasSource"]


@dataclass(frozen=True, eq=False)
class PandasSource(FrameSource):
    _FORMAT, _SCHEMA, _LIMITS, _ERROR = "pandas", PandasSchema, PandasLimits, PandasReadError

    source_id: str
    frame: Foreign = field(repr=False)
    schema: PandasSchema | None = None
    limits: PandasLimits | None = None

    def _open(self, declaration: Declaration) -> _core.Frame:
        return declaration.whole(self.frame)


class PandasAdapter(Adapter[PandasSource]):
    _SOURCE, _KIND = PandasSource, "pandas"
