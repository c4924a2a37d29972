"""Times `incidents` and `why` on saved snapshots of a large graph: graph.py [DATASETS]"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from command import PIPEWHY

ROOTS = 100


def write_pipeline(folder: Path, size: int) -> list[list[int]]:
    """Each dataset but the roots reads up to three earlier ones. Returns the inputs of each."""
    rng = random.Random(1)
    inputs = [[] if n < ROOTS else rng.sample(range(n), rng.randint(1, 3)) for n in range(size)]
    lines = ['retain = "value"']
    for n, parents in enumerate(inputs):
        lines += [f"[sources.d{n}]", f'path = "d{n}.csv"', 'key = "id"']
        lines.append(f"inputs = {json.dumps([f'd{p}' for p in parents])}")
        write_dataset(folder, n, 1)
    (folder / "pipewhy.toml").write_text("\n".join(lines))
    return inputs


def write_dataset(folder: Path, n: int, factor: int) -> None:
    rows = "".join(f"{i},{n},{(i + 1) * factor}\n" for i in range(20))
    (folder / f"d{n}.csv").write_text("id,dataset,amount\n" + rows)


def main(folder: Path, size: int) -> None:
    def run(*words: str) -> bytes:
        return subprocess.run([PIPEWHY, *words], cwd=folder, stdout=subprocess.PIPE).stdout

    inputs = write_pipeline(folder, size)
    run("scan")
    factors = [1] * size
    for origin in (size - 1, size // 5, 2 * ROOTS):  # The earlier, the more lies downstream.
        changed = {origin}
        for n, parents in enumerate(inputs):
            if n == origin or changed.intersection(parents):
                changed.add(n)
                factors[n] *= 10
                write_dataset(folder, n, factors[n])
        run("scan")
        for command in (["incidents"], ["why", f"d{max(changed)}"]):
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                output = run(*command, "--format", "json")
                seconds.append(time.perf_counter() - start)
            origins = [incident["origin"] for incident in json.loads(output)["incidents"]]
            if origins != [f"d{origin}"]:
                sys.exit(f"{command[0]}: wrong answer")
            median = statistics.median(seconds)
            print(f"{command[0]}, {len(changed):,} of {size:,} changed: {median:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10_000)
