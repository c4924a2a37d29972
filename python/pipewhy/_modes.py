"""The engine's choices. Wherever one is asked for, its name as a string will do."""

from enum import StrEnum


class Profile(StrEnum):
    """What counts as equal: see docs/equality.md."""

    STRICT = "strict"
    LOGICAL = "logical"


class Retention(StrEnum):
    """What a snapshot keeps. Each level includes those before it."""

    DATASET = "dataset"
    RECORD = "record"
    VALUE = "value"
