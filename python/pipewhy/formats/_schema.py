"""What every declared schema has."""

import copy
import hashlib
import json
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pipewhy._checks import invalid


class Descriptor(dict[str, Any]):
    """A schema's description. It may be read as `schema.descriptor` or as `schema.descriptor()`."""

    def __call__(self) -> dict[str, Any]:
        return copy.deepcopy(dict(self))


def compact(description: object) -> str:
    try:
        text = json.dumps(description, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        text.encode()
    except (TypeError, ValueError) as error:
        raise invalid(f"a schema cannot hold this: {error}") from None
    return text


class Schema:
    """Valid from its construction on, and immutable."""

    _KIND: ClassVar[str]

    @property
    def descriptor(self) -> Descriptor:
        """The versioned description, made anew each time."""
        return Descriptor(json.loads(self._text()))

    @property
    def identity(self) -> str:
        """The SHA-256 of the descriptor, as compact JSON with sorted keys."""
        return hashlib.sha256(self._text().encode()).hexdigest()

    @classmethod
    def from_descriptor(cls, descriptor: Mapping[str, Any]) -> Self:
        """Raises ConfigurationError for an unknown key or version, or an invalid field."""
        if not isinstance(descriptor, Mapping) or descriptor.get("format") != cls._format():
            raise invalid(f"schema.format must be {cls._format()}")
        return cls._from(dict(descriptor))

    @classmethod
    def _format(cls) -> str:
        return f"pipewhy.{cls._KIND}-schema"

    @classmethod
    def _from(cls, descriptor: dict[str, Any]) -> Self:
        raise NotImplementedError

    def _members(self) -> dict[str, Any]:
        """The description, but for its format and version."""
        raise NotImplementedError

    def _text(self) -> str:
        return compact({"format": self._format(), "version": 1, **self._members()})
