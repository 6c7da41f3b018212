"""Time mvcore.load against the bare library call on generated files.

python -m benchmarks.reading [DATA_FOLDER]; the folder's formats/ files are timed too.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.io

import mvcore
from benchmarks.timing import print_table, timed

REPEATS = 2

Case = tuple[str, Path, list[Path], Callable[[Path], Any]]


def seconds(call: Callable[..., Any], *arguments: Any) -> float:
    """The best of a few runs, or one run if it is long."""
    best = np.inf
    for _ in range(REPEATS):
        best = min(best, timed(call, *arguments)[1])
        if best > 2:
            break
    return best


def frame_of(values: np.ndarray) -> pd.DataFrame:
    ids = pd.Index([f"s{i}" for i in range(len(values))], name="sample_id")
    return pd.DataFrame(values, ids, [f"g{j}" for j in range(values.shape[1])])


def write_csv(path: Path, values: np.ndarray) -> None:
    """Arrow writes many times faster than pandas."""
    frame = frame_of(values)
    table = pa.table([pa.array(frame.index), *values.T], ["sample_id", *frame.columns])
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def cases(folder: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    big, small = folder / "big.csv", folder / "small.csv"

    def table(values: np.ndarray, path: Path = big) -> tuple[Path, list[Path]]:
        write_csv(small, values[:, :2])
        if path == big:
            write_csv(big, values)
        return path, [small]

    values = rng.normal(size=(53_000, 200)).round(6)
    yield "CSV, 53,000 x 200", *table(values), pd.read_csv
    big.write_bytes(big.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    yield "the same with decimal commas", big, [small], partial(pd.read_csv, sep=";", decimal=",")
    frame_of(values).to_parquet(parquet := folder / "big.parquet")
    yield "the same as Parquet", parquet, [small], pd.read_parquet
    np.savez(npz := folder / "big.npz", view_0=values, view_1=values[:, :2])
    yield "the same as .npz", npz, [], lambda path: dict(np.load(path))
    scipy.io.savemat(
        mat := folder / "big.mat", {"X1": values, "X2": values[:, :2]}, do_compression=True
    )
    yield "the same as .mat", mat, [], scipy.io.loadmat
    values[rng.random(values.shape) < 0.1] = np.nan
    table(values)
    big.write_bytes(big.read_bytes().replace(b"nan", b"NA"))
    small.write_bytes(small.read_bytes().replace(b"nan", b"0"))
    yield "CSV, a tenth NA", big, [small], pd.read_csv
    yield "CSV of counts, 25,000 x 2,000", *table(rng.poisson(0.5, (25_000, 2_000))), pd.read_csv
    yield "CSV, 1,000,000 x 10", *table(rng.normal(size=(10**6, 10)).round(6)), pd.read_csv
    values = rng.normal(size=(106, 100_000)).round(6)
    yield "CSV, 106 x 100,000", *table(values), pd.read_csv
    frame_of(values).T.to_csv(big)
    yield "the same with features in rows", big, [small], pd.read_csv
    values = rng.normal(size=(2_000, 100))
    frame_of(values).to_excel(workbook := folder / "big.xlsx")
    yield "Excel, 2,000 x 100", *table(values, workbook), pd.read_excel


def read_all(read: Callable[[Path], Any], path: Path, others: list[Path]) -> None:
    read(path)
    for other in others:
        (read if read is read_with_arrow else pd.read_csv)(other)


def read_with_arrow(path: Path) -> pa.Table:
    """A block must hold the longest line."""
    with path.open("rb") as file:
        block_size = max(2**20, 64 * len(file.readline()))
    return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(block_size=block_size))


def rows() -> Iterator[list[str]]:
    with TemporaryDirectory() as folder:
        for name, path, others, bare in cases(Path(folder)):
            # load needs two views, so every time includes a second, narrow table.
            ours = seconds(mvcore.load, path, *others)
            peers = [bare, read_with_arrow] if bare is pd.read_csv else [bare]
            ratios = [f"{ours / seconds(read_all, read, path, others):.1f}" for read in peers]
            yield [name, f"{path.stat().st_size / 1e6:.0f}", f"{ours:.2f}", *ratios, ""][:5]
    if len(sys.argv) > 1:
        published = [p for p in Path(sys.argv[1], "formats").iterdir() if "mask" not in p.name]
        slowest = max(seconds(mvcore.load, path) for path in published)
        yield [f"slowest of {len(published)} published files", "", f"{slowest:.2f}", "", ""]


def main() -> None:
    warnings.simplefilter("ignore")
    header = ["File", "MB", "mvcore.load (s)", "Ratio to pandas, NumPy or SciPy", "Ratio to Arrow"]
    print_table(header, rows())


if __name__ == "__main__":
    main()
