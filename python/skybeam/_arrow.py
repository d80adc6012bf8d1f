"""Tables of pyarrow, and anything that has the Arrow stream protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from skybeam._column import NOTES, Column, Rows, from_array, from_arrow
from skybeam._keywords import is_coordinate
from skybeam._table import Kind, Role, Table


def _of_arrays(arrays: dict[Any, Any]) -> Table:
    for name, values in arrays.items():
        if np.isscalar(values) or getattr(values, "ndim", 1) == 0 or is_coordinate(values):
            raise TypeError(f"each value in a dictionary must be an array, and {name} is a {type(values).__name__}")
    lengths = {len(values) for values in arrays.values()}
    if len(lengths) != 1:
        raise ValueError(f"the arrays of a catalogue must have one length, and these have {sorted(lengths)}")
    columns = [
        from_array(str(name), values) if isinstance(values, np.ndarray) else from_arrow(str(name), pa.table({"": values})[0])
        for name, values in arrays.items()
    ]
    return Table(lengths.pop(), columns)


class Arrow(Kind):
    def describe(self, table: Any, role: Role) -> Table:
        if isinstance(table, dict):
            return _of_arrays(table)
        table = table if isinstance(table, pa.Table) else pa.table(table)
        columns = []
        for field, values in zip(table.schema, table.columns, strict=True):
            notes = {note: (field.metadata or {}).get(note.encode(), b"").decode() for note in NOTES}
            columns.append(from_arrow(field.name, values, own=field, **notes))
        header = (table.schema.metadata or {}).get(b"table_meta_yaml", b"")
        return Table(table.num_rows, columns, declared={"header": header.decode(errors="replace")})

    def take(self, column: Column, rows: Rows) -> Any:
        return rows.of_arrow(column.arrow)

    def convert(self, column: Column) -> Any:
        return column.arrow

    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        fields = []
        for column, values in columns:
            field = column.own if column.own is not None else pa.field("", values.type)
            if column.notes():
                field = field.with_metadata({**{k.encode(): v for k, v in column.notes().items()}, **(field.metadata or {})})
            fields.append(field.with_name(column.name).with_nullable(field.nullable or values.null_count > 0))
        metadata = dict(like.schema.metadata or {}) if isinstance(like, pa.Table | pa.RecordBatch) else {}
        if isinstance(like, pa.Table | pa.RecordBatch) and like.schema.names != [field.name for field in fields]:
            # These describe the columns, and would mislead whoever reads the result.
            for key in (b"pandas", b"table_meta_yaml", b"IVOA.VOTable-Parquet.content", b"IVOA.VOTable-Parquet.version"):
                metadata.pop(key, None)
        table = pa.Table.from_arrays([values for _, values in columns], schema=pa.schema(fields, metadata or None))
        if isinstance(like, pa.RecordBatch):
            return pa.RecordBatch.from_arrays([values.combine_chunks() for values in table.columns], schema=table.schema)
        return table
