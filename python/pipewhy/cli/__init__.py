"""What the command line does, for Python programs: see pipewhy.cli.capture."""

__all__: list[str] = []
