"""Did the data change, what exactly changed, and where did the change come from?"""

from pipewhy import _core, testing
from pipewhy._modes import Profile, Retention
from pipewhy._operations import diff, fingerprint, incidents, scan, why
from pipewhy._results import Diff, Investigation, RowCounts, Rows
from pipewhy._targets import File
from pipewhy.errors import PipeWhyError, Reason
from pipewhy.snapshots import Scan, Snapshot

__version__: str = _core.version()

__all__ = [
    "Diff",
    "File",
    "Investigation",
    "PipeWhyError",
    "Profile",
    "Reason",
    "Retention",
    "RowCounts",
    "Rows",
    "Scan",
    "Snapshot",
    "__version__",
    "diff",
    "fingerprint",
    "incidents",
    "scan",
    "testing",
    "why",
]
