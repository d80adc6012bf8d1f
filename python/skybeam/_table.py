"""What the package needs of each kind of table, and which kind an object is."""

import abc
import collections
import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

from skybeam._column import Column, Rows
from skybeam._keywords import is_coordinate, is_instance

Into = Literal["pandas", "astropy", "qtable", "polars", "arrow"]


@dataclasses.dataclass(frozen=True)
class Role:
    """What will become of an input."""

    #: The result is of the same library, and so can hold any of the input's columns as it is.
    native: bool = False
    #: The result's rows are the input's, and take its labels.
    leads: bool = False
    #: It is matched with itself, so the partners' labels need a place too.
    twice: bool = False


@dataclasses.dataclass
class Table:
    rows: int
    columns: list[Column]
    #: The first two columns are known to be the position, in degrees.
    in_degrees: bool = False
    #: What is left of the header of the file that it was read from: its `system`, `equinox` or YAML `header`.
    declared: dict[str, str] = dataclasses.field(default_factory=dict)

    def with_parts(self, names: Sequence[str]) -> list[str]:
        """Return some names of columns, with a SkyCoord that is there only as its parts replaced by those."""
        own = [column.name for column in self.columns]
        parts = {name: [c.name for c in self.columns if c.icrs and c.name.startswith(f"{name}.")] for name in names}
        return [part for name in names for part in ([name] if name in own else parts[name] or [name])]

    def described(self) -> dict[str, Any]:
        names = [column.name for column in self.columns]
        if len(set(names)) < len(names):
            raise ValueError(
                f"a table has several columns named {collections.Counter(names).most_common(1)[0][0]!r}; rename them"
            )
        columns = [column.described() for column in self.columns]
        return {"rows": self.rows, "columns": columns, "in_degrees": self.in_degrees, **self.declared}


class Kind(abc.ABC):
    """A library's tables."""

    @abc.abstractmethod
    def describe(self, table: Any, role: Role) -> Table:
        """Return a table's columns, without converting their values."""

    @abc.abstractmethod
    def take(self, column: Column, rows: Rows) -> Any:
        """Return some rows of a column of one of this library's tables."""

    @abc.abstractmethod
    def convert(self, column: Column) -> Any:
        """Return a column from elsewhere in this library's form."""

    @abc.abstractmethod
    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        """Return a table of some columns, each with its values.

        It takes after `like`, if that is given, and `rows` are those of `like` whose labels it takes.
        """


def kind_named(name: str) -> Kind:
    if name == "pandas":
        from skybeam._pandas import Pandas

        return Pandas()
    if name in ("astropy", "qtable"):
        from skybeam._astropy import Astropy

        return Astropy(quantities=name == "qtable")
    if name == "polars":
        from skybeam._polars import Polars

        return Polars()
    if name == "arrow":
        from skybeam._arrow import Arrow

        return Arrow()
    raise ValueError(f"into= is {name!r}; it must be 'pandas', 'astropy', 'qtable', 'polars' or 'arrow'")


def kind_of(table: object) -> Kind:
    if is_instance(table, "pandas", "DataFrame"):
        return kind_named("pandas")
    if is_instance(table, "astropy.table", "Table") or is_coordinate(table):
        return kind_named("qtable" if is_instance(table, "astropy.table", "QTable") else "astropy")
    if is_instance(table, "polars", "DataFrame") or is_instance(table, "polars", "LazyFrame"):
        return kind_named("polars")
    is_column = is_instance(table, "pandas", "Series") or is_instance(table, "polars", "Series")
    if hasattr(table, "__arrow_c_stream__") and not is_column or isinstance(table, dict):
        return kind_named("arrow")
    raise TypeError(
        f"a catalogue cannot be of type {type(table).__name__}; give a path, a SkyCoord, a dict of arrays, or a table of pandas, "
        "astropy, polars or Arrow. For plain arrays there is skybeam.pairs"
    )
