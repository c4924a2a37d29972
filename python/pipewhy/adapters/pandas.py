"""A pandas DataFrame as a source."""

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import PandasLimits, PandasSchema
from pipewhy.formats._declared import PANDAS

__all__ = ["PandasAdapter", "PandasSource"]


class PandasSource(FrameSource[PandasSchema, PandasLimits]):
    _FORMAT = PANDAS


class PandasAdapter(Adapter[PandasSource]):
    _SOURCE, _KIND = PandasSource, "pandas"
