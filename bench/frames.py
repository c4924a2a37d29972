"""Times tables in memory beside DuckDB and Polars: frames.py [ROWS]

Each job has a process of its own, which first loads its tables. The time is a median of three
runs. The memory is how far the first run raises the process's resident set above that.
"""

import gc
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import pipewhy

TABLE = """
SELECT id, (hash(id, 1) % 1500000)::BIGINT AS customer_id,
       (hash(id, 2) % 200000)::BIGINT AS product_id,
       (1 + hash(id, 3) % 50)::INTEGER AS quantity,
       (hash(id, 4) % 9000000) / 100 + (id % 1000 = 1 AND {new})::INTEGER AS price,
       (hash(id, 5) % 1000000) / 1000 AS weight,
       ['open', 'paid', 'shipped', 'returned'][1 + (hash(id, 6) % 4)::INTEGER] AS status,
       ['EU', 'US', 'APAC', 'LATAM', 'MEA'][1 + (hash(id, 7) % 5)::INTEGER] AS region,
       TIMESTAMP '2020-01-01' + to_seconds(hash(id, 8) % 170000000) AS created_at,
       CASE WHEN hash(id, 9) % 9 > 0 THEN 'C' || hash(id, 9) % 5000 END AS coupon,
       md5(id::VARCHAR)[:20 + (hash(id, 10) % 12)::INTEGER] AS note
FROM range({rows}) AS numbers(id) WHERE id % 2000 <> 2 + {new}::INTEGER
"""
LOADERS: dict[str, Callable[[Path], Any]] = {
    "pandas": lambda path: pq.read_table(path).to_pandas(),
    "Polars": pl.read_parquet,
    "pyarrow": pq.read_table,
}
Tables = list[Any]


def polars_hashes(table: object) -> pl.LazyFrame:
    if not isinstance(table, pl.DataFrame):
        table = pl.from_arrow(pa.table(table), rechunk=False)
    assert isinstance(table, pl.DataFrame)
    return table.lazy().select("id", hash=pl.struct(pl.all()).hash())


def polars_fingerprint(tables: Tables) -> list[int]:
    total = polars_hashes(tables[0]).select(pl.len(), pl.col("hash").sum())
    return [total.collect(engine="streaming").item(0, 0)]


def polars_diff(tables: Tables) -> list[int]:
    old, new = pl.col("hash"), pl.col("hash_right")
    joined = polars_hashes(tables[0]).join(polars_hashes(tables[1]), on="id", how="full")
    counts = joined.select(
        added=old.null_count(), gone=new.null_count(), changed=(old != new).sum()
    )
    return list(counts.collect(engine="streaming").row(0))


def in_duckdb(tables: Tables, query: str) -> list[int]:
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        for number, table in enumerate(tables):
            # Through Arrow, which for pandas' strings is far faster than DuckDB's own scan.
            connection.register(f"t{number}", pa.table(table))
        return list(connection.sql(query).fetchall()[0])


def duckdb_fingerprint(tables: Tables) -> list[int]:
    return in_duckdb(tables, "SELECT count(*), sum(hash(*COLUMNS(*))) FROM t0")[:1]


def duckdb_diff(tables: Tables) -> list[int]:
    side = "(SELECT id, hash(*COLUMNS(*)) AS h FROM t{})".format
    counts = ", ".join(
        f"count(*) FILTER ({c})" for c in ("a.h IS NULL", "b.h IS NULL", "a.h <> b.h")
    )
    return in_duckdb(tables, f"SELECT {counts} FROM {side(0)} a FULL JOIN {side(1)} b USING (id)")


def pipewhy_diff(tables: Tables, findings: bool) -> list[int | None]:
    return list(pipewhy.diff(tables[0], tables[1], key="id", findings=findings).rows[2:])


JOBS: dict[str, dict[str, Callable[[Tables], object]]] = {
    "fingerprint": {
        "PipeWhy": lambda tables: [int(pipewhy.fingerprint(tables[0])[:16], 16)],
        "DuckDB": duckdb_fingerprint,
        "Polars": polars_fingerprint,
    },
    "diff": {
        "PipeWhy": lambda tables: pipewhy_diff(tables, False),
        "DuckDB": duckdb_diff,
        "Polars": polars_diff,
        "PipeWhy with findings": lambda tables: pipewhy_diff(tables, True),
    },
}


def mebibytes(field: str) -> float:
    return int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(folder: Path, job: str, engine: str, holder: str) -> None:
    names = ["old", "new"] if job == "diff" else ["old"]
    tables = [LOADERS[holder](folder / name) for name in names]
    gc.collect()
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # Which resets this process's peak.
    before, seconds, memory = mebibytes("VmRSS"), [], 0.0
    for run in range(3):
        start = time.perf_counter()
        answer = JOBS[job][engine](tables)
        seconds.append(time.perf_counter() - start)
        if run == 0:
            memory = mebibytes("VmHWM") - before
    print(json.dumps([answer, statistics.median(seconds), memory]))


def main(folder: Path, rows: int) -> None:
    for name in ("old", "new"):
        query = TABLE.format(rows=rows, new=name == "new")
        duckdb.execute(f"COPY ({query}) TO ? (FORMAT parquet)", [str(folder / name)])
    print(f"{rows:,} rows, {pq.read_table(folder / 'old').nbytes / 1e6:,.0f} MB a table in Arrow\n")
    columns = list(JOBS["diff"])
    print("| Job | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for job, engines in JOBS.items():
        for holder in LOADERS:
            command = [sys.executable, __file__, str(folder), job]
            found = [json.loads(subprocess.check_output([*command, e, holder])) for e in engines]
            if any(answer != found[0][0] for answer, _, _ in found):
                sys.exit(f"{job} of {holder}: the answers differ: {found}")
            cells = [f"{seconds:.2f} s, {memory:,.0f} MiB" for _, seconds, memory in found]
            cells += [""] * (len(columns) - len(cells))
            print(f"| `{job}`, {holder} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        measure(Path(sys.argv[1]), *sys.argv[2:5])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 3_000_000)
