"""Writes the files beside it, which hold one table in Arrow's different forms."""

import decimal
from pathlib import Path

import pyarrow as pa

table = pa.table(
    {
        "ra": pa.array([1.5, None, 3.5]),
        "id": pa.array([2**62 + 1, -1, None]),
        "tiny": pa.array([-3, None, 4], pa.int8()),
        "ok": pa.array([True, False, None]),
        "name": pa.array(["β", None, "a name of some length"], pa.string_view()),
        "band": pa.array(["g", None, "r"], pa.large_string()).dictionary_encode(),
        "seen": pa.array([0, 1, None], pa.timestamp("s")),
        "cost": pa.array([decimal.Decimal("-1.25"), None, 0], pa.decimal128(5, 2)),
        "visits": pa.array([[{"n": 1, "f": ["a", None]}, None], [], None]),
    }
)
for name, start, codec in (("lz4.arrow", pa.ipc.new_file, "lz4"), ("zstd.arrows", pa.ipc.new_stream, "zstd"),
                           ("plain.arrows", pa.ipc.new_stream, None)):
    with start(str(Path(__file__).with_name(name)), table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
        writer.write_table(table, max_chunksize=2)
