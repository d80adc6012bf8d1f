"""One call to the Go process, which asks for what it needs of the tables until it has the answer."""

import collections
import dataclasses
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from skybeam._column import NOTES, OTHER, Column, from_arrow, from_blobs
from skybeam._connection import Connection
from skybeam._errors import BY_KIND
from skybeam._process import Process
from skybeam._progress import Progress
from skybeam._table import Table

PROTOCOL = 1
#: The places in an origin that are no column of the result.
ROW_NUMBERS, LABELS = -1, -2

#: The names of open catalogues that are done with. The next call takes them along, since a finalizer cannot make a call.
closed: collections.deque[str] = collections.deque()


@dataclasses.dataclass
class Answer:
    process: Process
    message: dict[str, Any]
    #: The result's columns by name, but for those that are to be gathered from the tables.
    columns: dict[str, Column]


def call(process: Process, request: dict[str, Any], tables: Sequence[Table | None] = (), quiet: bool = False) -> Answer:
    answer, progress = Answer(process, {}, {}), Progress(quiet)
    request = {**request, "protocol": PROTOCOL, "closed": _take_closed()}
    try:
        with process.connection() as connection:
            connection.send(request)
            while True:
                kind, content = connection.receive()
                if kind == "end":
                    break
                if kind == "answer":
                    answer.message, answer.columns = content, _read_columns(connection, content.get("columns", []))
                elif kind == "progress":
                    progress.show(content)
                    connection.send(None)
                else:
                    table = tables[content["table"]]
                    assert table is not None
                    (_fetch if kind == "fetch" else _save)(connection, table, content)
                    connection.flush()
    finally:
        progress.clear()
    if content is not None:
        raise BY_KIND[content["kind"]](content["message"])
    return answer


def _take_closed() -> list[str]:
    names: list[str] = []
    while True:
        try:
            names.append(closed.popleft())
        except IndexError:
            return names


def _fetch(connection: Connection, table: Table, asked: dict[str, Any]) -> None:
    for place in asked["columns"]:
        for blob in table.columns[place].blobs(asked["start"], asked["end"]):
            connection.write(blob)


class _Blobs(io.RawIOBase):
    """A file that is sent as it is written."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if len(data):
            self._connection.write(data)
        return len(data)


def _save(connection: Connection, table: Table, asked: dict[str, Any]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    numbers, unused = asked.get("numbers"), pa.list_(pa.int8())
    # With row numbers the result is gathered here, so the job needs only the columns that a rule could use.
    columns = {c.name: pa.nulls(table.rows, unused) if numbers and c.type == OTHER else c.arrow for c in table.columns}
    if numbers:
        columns[numbers] = pa.array(np.arange(table.rows))
    saved = pa.table(columns, metadata={"table_meta_yaml": asked["header"]})
    pq.write_table(saved, _Blobs(connection), row_group_size=1 << 17, compression="none", use_dictionary=False)
    connection.write(b"")


def _read_columns(connection: Connection, described: list[dict[str, Any]]) -> dict[str, Column]:
    if not described:
        return {}
    details = {c["name"]: {key: c[key] for key in (*NOTES, "shape") if key in c} for c in described}
    columns = {}
    for name, type in [(c["name"], c["type"]) for c in described if "type" in c]:
        columns[name] = from_blobs(name, type, connection.read(), connection.read(), connection.read(), **details[name])
    parquet = connection.read()
    if len(parquet):
        import pyarrow as pa
        import pyarrow.parquet as pq

        names = [c["name"] for c in described if c["name"] not in columns and not is_gathered(c)]
        table = pq.ParquetFile(pa.BufferReader(pa.py_buffer(parquet))).read(names)
        columns.update({name: from_arrow(name, table[name], **details[name]) for name in names})
    return columns


def is_gathered(described: dict[str, Any]) -> bool:
    """Report whether a column of the result is one of a table's own. The row numbers to take it by follow it."""
    return "origin" in described and described["origin"]["place"] != ROW_NUMBERS
