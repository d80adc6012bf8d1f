"""A result, made of the user's own columns at the row numbers that came back, and of the columns that came with them."""

import dataclasses
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from skybeam._call import LABELS, Answer, is_gathered
from skybeam._column import NOTES, Column, Rows, filled
from skybeam._table import Kind, Role, Table

# Past so many values, columns are gathered side by side. NumPy and pyarrow let go of the interpreter for it.
_MANY_VALUES = 500_000


def gather(answer: Answer, kind: Kind, like: Any, tables: Sequence[Table | None], roles: Sequence[Role]) -> Any:
    work: list[tuple[Column, Rows | None, bool]] = []
    waiting, leading = [], None
    for described in answer.message["columns"]:
        name = described["name"]
        if is_gathered(described):
            waiting += [described] if described["origin"]["place"] != LABELS else []
        elif "origin" not in described:
            work.append((answer.columns[name], None, False))
        else:
            number, rows = described["origin"]["table"], Rows(filled(answer.columns[name], -1))
            table, role = tables[number], roles[number]
            assert table is not None
            for gathered in waiting:
                column = table.columns[gathered["origin"]["place"]]
                notes = {note: gathered[note] for note in NOTES if note in gathered and not getattr(column, note)}
                work.append((dataclasses.replace(column, name=gathered["name"], **notes), rows, role.native))
            waiting = []
            if role.leads and role.native and leading is None:
                leading = rows

    def made(job: tuple[Column, Rows | None, bool]) -> tuple[Column, Any]:
        column, rows, native = job
        if rows is None:
            return column, kind.convert(column)
        if native:
            return column, kind.take(column, rows)
        taken = dataclasses.replace(column, own=None, numbers=None, load=lambda: rows.of_arrow(column.arrow))
        return taken, kind.convert(taken)

    if len(work) * answer.message["rows"] < _MANY_VALUES:
        return kind.build([made(job) for job in work], like, leading)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
        return kind.build(list(threads.map(made, work)), like, leading)
