import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlwt
from scipy import sparse

from mvcore import InputError, load
from mvcore.io import Upload, read

RNG = np.random.default_rng(1)
A, B = RNG.normal(size=(8, 3)), RNG.poisson(1, (8, 5)).astype(np.uint8)
SQUARE, Y = RNG.normal(size=(8, 8)), np.array([1, 1, 2, 2, 3, 3, 1, 2])
SPARSE = sparse.csc_array(B.astype(float))

LAYOUTS = {
    "cell": {"X": [A, B], "y": Y[:, None]},
    "sparse, transposed, copies of the labels": {"data": [A.T, SPARSE.T], "truelabel": [Y, Y]},
    "numbered": {"X1": A, "X2": B, "Y": Y, "W": SQUARE},
    "fea and gnd": {"fea": [A, B], "gnd": Y},
    "named": {"colour": A, "texture": SPARSE, "truth": Y, "settings": np.eye(2)},
    "cell and copies": {"X": [A, B], "a": A, "b": B, "Y": Y},
    "one transposed": {"X": [A, B.T], "gt": Y},
    "names beside": {
        "X": [A, B],
        "y": Y,
        "classes": ["x", "y", "z"],
        "MissingStatus": np.eye(8, 2),
    },
    "a column a class": {"X": [A, B], "Y": np.eye(4)[Y]},
    "oddly named labels": {"X": [A, B], "digit": Y},
}


def check(data, views=(A, B)):
    for view, expected in zip(data.views, views, strict=True):
        np.testing.assert_array_equal(view.toarray() if sparse.issparse(view) else view, expected)
    assert data.labels.tolist() == Y.tolist()


@pytest.mark.parametrize("version", ["5", "7", "7.3"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_matlab_layouts(make, layout, version):
    variables = LAYOUTS[layout]
    file = (
        make.mat73(variables)
        if version == "7.3"
        else make.mat(variables, do_compression=version == "7")
    )
    data = load(file)
    check(data)
    assert sparse.issparse(data.views[1]) == (layout.startswith("sparse") or layout == "named")
    assert data.observed.all()


def test_a_struct_and_text_labels(make):
    cell = np.empty(2, dtype=object)
    cell[:] = A, B
    check(load(make.mat({"study": {"X": cell, "Y": Y}})))
    for write in make.mat, make.mat73:
        data = load(write({"X": [A, B], "labels": ["cat", "dog"] * 4, "view_names": ["p", "q"]}))
        assert (data.labels.tolist(), data.view_names) == (["cat", "dog"] * 4, ["p", "q"])


def test_a_square_view_follows_the_others(make):
    check(load(make.mat({"X": [A, SQUARE], "y": Y})), (A, SQUARE))
    check(load(make.mat({"X": [A.T, SQUARE.T], "y": Y})), (A, SQUARE))


def test_views_of_one_shape_need_labels_gaps_or_an_orientation(make):
    file = make.mat({"X": [A.T, A.T]})
    with pytest.raises(InputError, match="orientation="):
        load(file)
    assert load(file, orientation="columns").n_samples == 8
    gapped = np.where(Y == 3, np.nan, A.T)
    assert load(make.mat({"X": [gapped, A.T]})).observed[:, 0].tolist() == (Y != 3).tolist()


def test_stray_bytes_are_ignored_but_truncation_is_refused(make):
    whole = make.mat({"X": [A, B], "y": Y}, do_compression=True).content
    check(load(Upload("data.mat", whole + b"\x10\x3d\x5a\x7e" * 9)))
    with pytest.raises(InputError, match=r"'data\.mat' is truncated"):
        load(Upload("data.mat", whole[:-9]))


def test_a_file_of_masks(make):
    folds = [np.ones((8, 2)), np.column_stack([Y != 1, Y != 2])]
    data = load(make.mat({"X": [A.T, B.T]}), mask=make.mat({"folds": folds}, "mask.mat"), fold=1)
    assert data.observed.tolist() == folds[1].tolist()
    assert np.isnan(data.views[0][Y == 1]).all()


def test_several_cells_need_a_choice(make):
    file = make.mat({"train": [A, B], "test": [A[:4], B[:4]], "y": Y})
    with pytest.raises(InputError, match=r"views=\['train'\]"):
        load(file)
    check(load(file, views=["train"]))


def test_npz(make):
    arrays = {f"view_{v}": A + v for v in range(12)}
    check(load(make.npz(**dict(reversed(arrays.items())), labels=Y)), arrays.values())
    data = load(make.npz(view_0=A[:, 0], view_1=np.zeros((8, 2)), sample_ids=list("abcdefgh")))
    assert data.observed.all()
    assert (data.views[0].shape, data.sample_ids[-1]) == ((8, 1), "h")


def test_a_file_an_array(make):
    counts = make.written("counts.npz", lambda f: sparse.save_npz(f, SPARSE))
    a, y = (make.written(n, lambda f, x=x: np.save(f, x)) for n, x in (("a.npy", A), ("y.npy", Y)))
    data = load(a, counts, labels=y)
    check(data)
    assert (data.view_names, sparse.issparse(data.views[1])) == (["a", "counts"], True)


def test_pickles_are_refused(make):
    with pytest.raises(InputError, match="pickled"):
        load(make.npz(view_0=A, view_1=B, labels=Y.astype(object)))


@pytest.mark.parametrize("placed", [{}, {"startrow": 2, "startcol": 1}])
def test_excel(make, study, placed):
    notes = pd.DataFrame({"About": ["Made for a test"]}, ["text"])
    sheets = {"Notes": notes, "rna": study.rna, "protein": study.protein.T, "Labels": study.labels}
    reading = read(make.workbook(sheets, **placed))
    study.check(reading.data)
    assert "Skipped the sheet 'Notes'" in reading.summary()


def test_choosing_sheets(make, study):
    sheets = {
        "rna": study.rna,
        "old": study.rna.iloc[[0, 0]],
        "p": study.protein,
        "labels": study.labels,
    }
    study.check(load(make.workbook(sheets), views=["rna", "p"]))


def test_parquet(make, study):
    rna = make.written("rna.parquet", study.rna.join(study.labels).to_parquet)
    study.check(load(rna, make.written("p.parquet", study.protein.reset_index().to_parquet)))


def test_mudata(make, study):
    data = load(make.h5mu({"a": study.rna, "b": study.protein}, study.labels[::-1]))
    study.check(data)
    assert sparse.issparse(data.views[0])


def test_folders_and_archives(make, study, tmp_path):
    (tmp_path / "view2.TSV.gz").write_bytes(gzip.compress(study.rna.to_csv(sep="\t").encode()))
    study.protein.to_parquet(tmp_path / "view10.parquet")
    study.labels.to_csv(tmp_path / "labels.csv")
    (tmp_path / "README.txt").write_text("About these files")
    study.check(load(tmp_path))

    def pack(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in tmp_path.iterdir():
                archive.write(path, f"study/{path.name}")
            archive.writestr("__MACOSX/study/._labels.csv", b"\0\5")

    study.check(load(make.written("study.zip", pack)))


def test_reading_loads_no_model_code():
    script = "import sys, mvcore.io; sys.exit(bool({'torch', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_old_excel(make, study):
    book = xlwt.Workbook()
    for name, frame in (("rna", study.rna.join(study.labels)), ("protein", study.protein)):
        sheet, table = book.add_sheet(name), frame.reset_index()
        for (r, c), value in np.ndenumerate(np.vstack([table.columns, table])):
            sheet.write(r, c, value)
    study.check(load(make.written("data.xls", book.save)))


def test_a_mask_among_the_files_is_not_a_view(make):
    mask = np.column_stack([Y != 1, Y != 2]).astype(int)
    table = make.csv("mask.csv", pd.DataFrame(mask), header=False, index=False)
    for file in table, make.mat({"folds": [mask, 1 - mask]}, "folds.mat"):
        assert load(make.mat({"X": [A, B]}), file).observed.tolist() == mask.tolist()
