"""The command that is timed: as in the tests, PIPEWHY_COMMAND, or else the one beside Python."""

import os
import sys
from pathlib import Path

PIPEWHY = str(
    Path(os.environ.get("PIPEWHY_COMMAND", Path(sys.executable).with_name("pipewhy"))).absolute()
)
