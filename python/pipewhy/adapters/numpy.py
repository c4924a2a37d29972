"""A NumPy array as a source."""

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import NumpyLimits, NumpySchema
from pipewhy.formats._declared import NUMPY

__all__ = ["NumpyAdapter", "NumpySource"]


class NumpySource(FrameSource[NumpySchema, NumpyLimits]):
    _FORMAT = NUMPY


class NumpyAdapter(Adapter[NumpySource]):
    _SOURCE, _KIND = NumpySource, "numpy"
