"""Runs a small pipeline over real flights, plants a fault, and lets PipeWhy find it.

It works in a new folder, if one is named, and otherwise starts afresh in .artifacts/demo.
"""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import flights

FOLDER = Path(__file__).resolve().parent.parent / ".artifacts" / "demo"
COMMAND = os.environ.get("PIPEWHY_COMMAND", str(Path(sys.executable).with_name("pipewhy")))
CONFIGURATION = """\
retain = "value"

[sources.flights]
path = "flights.csv"
null_markers = ["NA"]
key = ["time_hour", "carrier", "flight"]
root = true

[sources.airlines]
path = "airlines.csv"
key = ["carrier"]
root = true

[sources.departures]
path = "departures.parquet"
key = ["time_hour", "carrier", "flight"]
inputs = ["flights", "airlines"]

[sources.monthly_delays]
path = "monthly_delays.csv"
key = ["month", "origin"]
inputs = ["departures"]
"""
PIPELINE = """
COPY (SELECT strftime(time_hour AT TIME ZONE 'UTC', '%Y-%m-%d %H') AS time_hour, carrier, flight,
             name AS airline, month, origin, dep_delay
      FROM read_csv('flights.csv', nullstr = 'NA') JOIN 'airlines.csv' USING (carrier)
      WHERE dep_delay IS NOT NULL) TO 'departures.parquet';
COPY (SELECT month, origin, count(*) AS departures, sum(dep_delay) AS total_delay
      FROM 'departures.parquet' GROUP BY ALL) TO 'monthly_delays.csv';
"""


def pipewhy(line: str, expected: int) -> None:
    print(f"\n$ pipewhy {line}", flush=True)
    status = subprocess.run([COMMAND, *shlex.split(line)]).returncode
    if status != expected:
        sys.exit(f"expected exit status {expected}, got {status}")


def report_seconds_at_laguardia() -> None:
    header, *rows = (line.split(",") for line in Path("flights.csv").read_text().splitlines())
    delay, origin = header.index("dep_delay"), header.index("origin")
    for row in rows:
        if row[origin] == "LGA" and row[delay] != "NA":
            row[delay] = str(int(row[delay]) * 60)
    Path("flights.csv").write_text("".join(",".join(row) + "\n" for row in [header, *rows]))


def main() -> None:
    for name in ("flights", "airlines"):
        Path(f"{name}.csv").write_bytes(flights.table(name))
    Path("pipewhy.toml").write_text(CONFIGURATION)
    print(f"A pipeline over the flights that left New York in 2013 runs in {Path.cwd()}.")
    duckdb.execute(PIPELINE)
    pipewhy("scan --tag good", 0)

    print("\nOvernight, LaGuardia starts to report delays in seconds, and an airline is renamed.")
    report_seconds_at_laguardia()
    airlines = Path("airlines.csv")
    airlines.write_text(airlines.read_text().replace("Envoy Air", "American Eagle"))
    duckdb.execute(PIPELINE)
    pipewhy("diff flights@good flights --limit 3", 1)
    pipewhy("scan", 0)
    pipewhy("why monthly_delays --from good --to latest", 1)
    pipewhy("why monthly_delays --from good --to latest --format html -o report.html", 1)
    print(f"\nOpen {Path('report.html').resolve().as_uri()} in a browser.")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        shutil.rmtree(FOLDER, ignore_errors=True)
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    folder.mkdir(parents=True)
    with contextlib.chdir(folder):
        main()
