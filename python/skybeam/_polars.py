"""Data frames of polars."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from skybeam._column import OTHER, Column, Rows, arrow_type, zone_of
from skybeam._table import Kind, Role, Table


class Polars(Kind):
    def describe(self, table: Any, role: Role) -> Table:
        frame = table.collect() if isinstance(table, pl.LazyFrame) else table
        columns = []
        for series in frame.iter_columns():
            column = Column(series.name, OTHER, series.to_arrow, own=series)
            if series.dtype not in (pl.Object, pl.Int128):  # pyarrow has no such types
                t = series.clear().to_arrow().type
                column.type, column.zone = arrow_type(t), zone_of(t)
            columns.append(column)
        return Table(frame.height, columns)

    def take(self, column: Column, rows: Rows) -> Any:
        return column.own.gather(pl.Series(rows.arrow))

    def convert(self, column: Column) -> Any:
        return pl.Series(column.arrow)

    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        frame = pl.DataFrame({column.name: values for column, values in columns})
        return frame.lazy() if isinstance(like, pl.LazyFrame) else frame
