"""A catalogue that stays open between calls."""

import os
import re
import weakref
from typing import Any

from skybeam import _call, _process
from skybeam._keywords import Encoded, Path, encode, path_text


class Catalog:
    """Made by `skybeam.open`. It goes wherever a path does, and can be pickled for another process."""

    def __init__(self, path: str, keywords: dict[str, Encoded], description: dict[str, Any]) -> None:
        self.path = path
        self._keywords, self._description = keywords, description
        self._name = os.urandom(16).hex()
        self._finalizer = weakref.finalize(self, _call.closed.append, self._name)

    @property
    def columns(self) -> list[str]:
        return list(self._description["columns"])

    @property
    def rows(self) -> int:
        """The number of rows when it was opened, which for a text file is an estimate."""
        return int(self._description["rows"])

    def as_input(self) -> dict[str, Any]:
        if not self._finalizer.alive:
            raise ValueError(f"{self!r} is closed")
        return {"path": self.path, "open": {"name": self._name, "keywords": self._keywords}}

    def cone(self, *centre_and_radius: Any, **keywords: Any) -> Any:
        """Return the rows near a position, as `skybeam.cone` does."""
        from skybeam._functions import cone

        return cone(self, *centre_and_radius, **keywords)

    def close(self) -> None:
        """Give back the memory of the rows that were kept."""
        if self._finalizer.alive:
            self._finalizer()
            _call.call(_process.current(reads_files=False), {"command": "close"})

    def __enter__(self) -> "Catalog":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalog, (self.path, self._keywords, self._description)

    def __repr__(self) -> str:
        return f"skybeam.open({self.path.partition('?')[0] if '://' in self.path else self.path!r})"  # a query may hold a secret


def open(path: Path, /, **keywords: Any) -> Catalog:
    """Open a catalogue for many cones and matches. Of an index, the parts that were used last stay in memory.

    The keywords say how its position is read: `ra1`, `dec1`, `unit1` and `frame1`.
    """
    name = path_text(path)
    if not re.match(r"[a-z+0-9]{2,}:", name):
        name = os.path.join(os.getcwd(), name)  # the working folder may change
    opened = Catalog(name, encode(keywords), {})
    request = {"command": "open", "inputs": [opened.as_input()]}
    opened._description = _call.call(_process.current(), request).message["summary"]
    return opened
