"""Writes the files beside it, with pages and encodings that DuckDB's writer never uses. It needs pyarrow."""
import datetime
import decimal
import pathlib

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(2500)


def column(kind, value, null_every=None):
    return pa.array([None if null_every and i % null_every == 0 else value(i) for i in ROWS], kind)


table = pa.table({
    "i": column(pa.int32(), lambda i: i // 10),
    "required": column(pa.int64(), lambda i: -(i % 150) << 33),
    "text": column(pa.string(), lambda i: "é" * (i % 3) + "x" * (i % 40), 7),
    "flag": column(pa.bool_(), lambda i: i % 5 < 2, 3),
    "real": column(pa.float32(), lambda i: i % 9 / 4, 100),
    "cents": column(pa.decimal128(7, 2), lambda i: decimal.Decimal(i % 20 - 10) / 4, 11),
    "day": column(pa.date32(), lambda i: datetime.date(1969, 12, 1 + i % 31), 2),
})
table = table.cast(table.schema.set(1, table.schema.field(1).with_nullable(False)))
for version, codec, dictionary in [("1.0", "snappy", True), ("2.0", "zstd", True), ("2.0", "snappy", False)]:
    pq.write_table(table, pathlib.Path(__file__).with_name(f"v{version[0]}-{codec}.parquet"), compression=codec,
                   data_page_version=version, use_dictionary=dictionary, dictionary_pagesize_limit=1000,
                   max_rows_per_page=700, write_batch_size=100, row_group_size=2300, store_schema=False)
