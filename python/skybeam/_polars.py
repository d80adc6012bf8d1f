"""Data frames of polars."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from skybeam._column import OTHER, Column, Rows, arrow_type
from skybeam._table import Kind, Role, Table


class Polars(Kind):
    def describe(self, table: Any, role: Role) -> Table:
        frame = table.collect() if isinstance(table, pl.LazyFrame) else table
        columns = []
        for series in frame.iter_columns():
            type = OTHER if series.dtype in (pl.Object, pl.Int128) else arrow_type(series.clear().to_arrow().type)
            columns.append(Column(series.name, type, series.to_arrow, own=series))
        return Table(frame.height, columns)

    def take(self, column: Column, rows: Rows) -> Any:
        return column.own.gather(pl.Series(rows.arrow))

    def convert(self, column: Column) -> Any:
        return pl.Series(column.arrow)

    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        frame = pl.DataFrame({column.name: values for column, values in columns})
        return frame.lazy() if isinstance(like, pl.LazyFrame) else frame
