"""Damaged and oversized files give InputError and nothing else."""

import contextlib
import gzip
import struct
import zipfile

import h5py
import numpy as np
import openpyxl
import pytest
from scipy import sparse

from mvcore import InputError
from mvcore.io import Limits, Upload, read
from mvcore.tables.contents import Budget

FORMATS = ["csv", "csv.gz", "zip", "xlsx", "parquet", "npz", "mat", "packed.mat", "73.mat", "h5mu"]


@pytest.fixture
def files(make, study):
    """For each format, a valid file and any that must go with it."""
    protein = make.csv("protein.csv", study.protein)
    rna = study.rna.join(study.labels)
    x = study.rna.to_numpy()
    variables = {"X": [x, sparse.csc_array(x > 0, dtype=float)], "y": list("abc") * 4}

    def pack(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("rna.csv", rna.to_csv())

    return {
        "csv": [make.csv("rna.csv", rna), protein],
        "csv.gz": [Upload("rna.csv.gz", gzip.compress(rna.to_csv().encode(), mtime=0)), protein],
        "zip": [make.written("rna.zip", pack), protein],
        "xlsx": [make.workbook({"rna": rna}), protein],
        "parquet": [make.written("rna.parquet", rna.to_parquet), protein],
        "npz": [make.npz(view_0=x, view_1=x)],
        "mat": [make.mat(variables)],
        "packed.mat": [make.mat(variables, do_compression=True)],
        "73.mat": [make.mat73(variables)],
        "h5mu": [make.h5mu({"a": study.rna, "b": study.protein}, study.labels)],
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", FORMATS)
def test_random_damage(files, kind):
    (file, *others), rng = files[kind], np.random.default_rng(0)
    assert read(file, *others).data.n_samples == 12
    for _ in range(25):
        content = np.frombuffer(file.content, np.uint8).copy()
        content[rng.integers(len(content), size=3)] = rng.choice(list(b'\0\xff\n",;9x'), 3)
        with contextlib.suppress(InputError):
            read(Upload(file.name, content.tobytes()), *others)


@pytest.mark.parametrize("kind", FORMATS[1:])
def test_truncation(files, kind):
    file, *others = files[kind]
    with pytest.raises(InputError, match=f"'{file.name}' is truncated"):
        read(Upload(file.name, file.content[:-30]), *others)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_keeps_the_limits(files, kind):
    with pytest.raises(InputError, match="cells, and the limit is 30"):
        read(*files[kind], limits=Limits(cells=30))
    with pytest.raises(InputError, match="file bytes, and the limit is 100"):
        read(*files[kind], limits=Limits(file_bytes=100))
    if kind not in ("csv", "mat"):
        with pytest.raises(InputError, match=r"too large.* 100"):
            read(*files[kind], limits=Limits(unpacked_bytes=100))


def test_the_limits_admit_the_largest_published_case():
    budget = Budget(Limits())
    for width in (944, 576, 512, 640):
        budget.spend_array((280_000, width), "view")
        budget.spend("file_bytes", 280_000 * width * 20, "view")  # as text, with all digits
        budget.spend("unpacked_bytes", 280_000 * width * 20, "view")
    assert budget.left("cells") > 280_000 * 2_672


def test_small_files_that_declare_huge_arrays(make):
    def npy(stream):
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(stream, header)

    def hdf5(stream):
        with h5py.File(stream, "w") as file:
            file.create_dataset("X1", (10**6, 10**6), "f8", chunks=(10, 10))

    def sheet(stream):
        book = openpyxl.Workbook()
        book.active["A1"], book.active["XFD100000"] = 1, 2
        book.save(stream)

    cell = make.mat({"X": [np.ones((3, 3))] * 2}).content
    huge_cell = cell.replace(struct.pack("<4I", 5, 8, 1, 2), struct.pack("<4I", 5, 8, 10**6, 10**6))
    for file in (
        make.written("a.npy", npy),
        make.written("a.mat", hdf5),
        Upload("a.mat", huge_cell),
    ):
        with pytest.raises(InputError, match="too large"):
            read(file)
    with pytest.raises(InputError, match="stray cells"):
        read(make.written("a.xlsx", sheet))


@pytest.mark.parametrize("linked", [True, False])
def test_hdf5_never_opens_another_file(make, tmp_path, linked):
    (tmp_path / "private").write_bytes(bytes(32))

    def write(stream):
        with h5py.File(stream, "w") as file:
            if linked:
                file["X1"] = h5py.ExternalLink(tmp_path / "private", "/x")
            else:
                file.create_dataset("X1", (2, 2), "f8", external=[(tmp_path / "private", 0, 32)])

    with pytest.raises(InputError, match=r"a link|another file"):
        read(make.written("a.mat", write))


def test_files_that_cannot_be_opened(tmp_path):
    for file, message in [
        (tmp_path / "absent.csv", "absent.csv.*No such file"),
        (tmp_path, "holds no data file"),
        (Upload("a.pkl", b"x"), "known endings"),
        (Upload("a.mat", b"text"), "not a MATLAB file"),
        (3, "Expected a path"),
    ]:
        with pytest.raises(InputError, match=message):
            read(file)


def test_a_damaged_hdf5_heap_is_refused_rather_than_read_for_ever(files):
    content = bytearray(files["h5mu"][0].content)
    first_object = content.index(b"GCOL") + 16
    content[first_object : first_object + 16] = bytes(16)
    with pytest.raises(InputError, match="damaged"):
        read(Upload("data.h5mu", bytes(content)))
