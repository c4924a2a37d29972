"""Did the data change, what exactly changed, and where did the change come from?"""

from pipewhy import _core

__version__: str = _core.version()

__all__ = ["__version__"]
