"""Each command of the CLI, from its start to its exit. Run as `python -m benchmarks.commands`.

Each time is the fastest of three runs.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import print_table
from mvcore import hide_views
from mvcore.data.catalogue import make_mixture

ROOT = Path(__file__).parent.parent
SMALL, LARGE = "small_0.csv small_1.csv", "large_0.csv large_1.csv"

COMMANDS = {
    "`python -c 'import torch'`, for scale": "",
    "`--help`": "--help",
    "`cluster --help`": "cluster --help",
    "`cluster`, HandWritten": "cluster --sample handwritten --k 10 -o out.csv",
    "`cluster --k auto`, HandWritten": "cluster --sample handwritten --k auto -o out.csv",
    "`cluster`, 500 samples": f"cluster {SMALL} --k 8 -o out.csv",
    "`cluster --save`, 500 samples": f"cluster {SMALL} --k 8 -o out.csv --save small.mvrun",
    "`cluster`, 100,000 samples": f"cluster {LARGE} --k 8 -o out.csv",
    "`predict`, 500 samples": f"predict small.mvrun {SMALL} -o out.csv",
    "`predict`, 100,000 samples": f"predict small.mvrun {LARGE} -o out.csv",
    "`sweep`, 4 runs on 500 samples": f"sweep {SMALL} --k 8 --alpha 0,1 --beta 0,1",
    "`app`, until it listens": "app --no-browser",
}


def write_tables(folder: Path) -> None:
    data = hide_views(make_mixture(100_000, 8, (30, 20), random_state=0), 0.3, random_state=0)
    for v, view in enumerate(data.views):
        ids = pd.Index("s" + data.sample_ids, name="sample_id")
        table = pd.DataFrame(view, ids).add_prefix(f"v{v}_").round(4)
        table.dropna().to_csv(folder / f"large_{v}.csv")
        table[:500].dropna().to_csv(folder / f"small_{v}.csv")


def seconds(line: str, folder: Path, environment: dict[str, str]) -> float:
    command = (
        [sys.executable, "-m", "mvcore", *line.split()]
        if line
        else [sys.executable, "-c", "import torch"]
    )
    start = time.perf_counter()
    if not line.startswith("app"):
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command.append(f"--port={port}")
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
        # Streamlit prints its address once it listens.
        listens = any(b"URL" in row for row in server.stdout or ())
        elapsed = time.perf_counter() - start
        server.kill()
    if not listens:
        raise RuntimeError("The server did not start.")
    return elapsed


def measure() -> Iterator[tuple[str, str]]:
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_tables(folder)
        for name, line in COMMANDS.items():
            yield name, f"{min(seconds(line, folder, environment) for _ in range(3)):.2f}"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_table(("Command", "Seconds"), measure())


if __name__ == "__main__":
    main()
