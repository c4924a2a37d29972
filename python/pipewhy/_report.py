"""What every result has: the command line's text and JSON."""

import html
import json
import re
from typing import Any, TypeAlias

Forms: TypeAlias = tuple[bytes, bytes, bytes]  # JSON, text, and text in colour.

_STYLES = {
    "1": "font-weight:bold",
    "2": "opacity:0.65",
    "31": "color:#d1383d",
    "32": "color:#2a9146",
    "33": "color:#b37d00",
}


class Report:
    def __init__(self, forms: Forms) -> None:
        self._json, self._text, self._colored = (form.decode(errors="replace") for form in forms)

    def _take(self, *names: str) -> dict[str, Any]:
        """Makes these fields of the JSON report attributes, and returns all its fields."""
        fields = self.to_dict()
        vars(self).update({name: fields[name] for name in names})
        return fields

    def to_json(self) -> str:
        """What `--format json` prints: see docs/json.md."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """The same as a new dictionary."""
        return dict(json.loads(self._json))

    def __str__(self) -> str:
        return self._text.removesuffix("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        # The engine has escaped every control character of the user's, so these codes are its own.
        text = re.sub(
            "\x1b\\[(\\d+)m(.*?)\x1b\\[0m",
            lambda match: f'<span style="{_STYLES.get(match[1], "")}">{match[2]}</span>',
            html.escape(self._colored),
        )
        return f'<pre style="line-height:1.3">{text}</pre>'
