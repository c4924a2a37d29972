"""Runs the command line as `python -m pipewhy`."""

import os
import sys

from pipewhy import _core

if __name__ == "__main__":
    sys.exit(_core.run_command_line([os.fsencode(argument) for argument in sys.argv[1:]]))
