"""Files as other tools write them, and results written back for those tools."""

import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io.matlab import MatlabObject
from typer.testing import CliRunner

from mvcore import InputError, load
from mvcore.cli import app
from mvcore.io import Upload, read, read_folds
from mvcore.runs.write_back import annotate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def tabs(frame, corner, **options):
    return frame.T.to_csv(sep="\t", index_label=corner, **options)


def gct_13(frame):
    header, *rows = tabs(frame, "id").splitlines(keepends=True)
    return "".join(["#1.3\n3\t12\t0\t1\n", header, "dose" + "\t5" * 12 + "\n", *rows])


SHAPES = {
    "BIOM": lambda f: "# Constructed from biom file\n" + tabs(f, "#OTU ID"),
    "GEO": lambda f: (
        '!Series_title\t"a, b"\n' * 70 + tabs(f, "ID_REF") + "!series_matrix_table_end\n"
    ),
    "GCT": lambda f: "#1.2\n3\t12\n" + tabs(f.T.assign(Description="na").T, "Name"),
    "GCT 1.3": gct_13,
    "cBioPortal": lambda f: (
        "#A\tB\tC\tD\n#STRING\tNUMBER\tNUMBER\tNUMBER\n#1\t1\t1\t1\n" + f.to_csv(sep="\t")
    ),
    "numpy's header": lambda f: "# " + f.to_csv(),
    "spaces": lambda f: f.to_csv(sep=" "),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_text_from_other_tools(make, study, shape):
    files = make.text("rna.csv", SHAPES[shape](study.rna)), make.csv("p.csv", study.protein)
    study.check(load(*files), labelled=False)


@pytest.mark.parametrize(
    ("separator", "name"), [("\t", "a;b;c;{}"), (",", "a;b;{}"), (",", "stage {} of 4 a")]
)
def test_marks_inside_cells_never_become_the_separator(make, study, separator, name):
    rna = study.rna.rename(columns=name.format)
    data = load(make.csv("rna.txt", rna.T, sep=separator), make.csv("p.csv", study.protein))
    assert data.feature_names[0] == list(rna)


def test_gaps_as_tcga_writes_them(make, study):
    rna = study.rna.astype(object)
    rna.iloc[1:, 0] = "[Not Available]"
    data = load(make.csv("rna.csv", rna), make.csv("p.csv", study.protein))
    np.testing.assert_array_equal(data.views[0][:, 0], [rna.iloc[0, 0], *[np.nan] * 11])


def test_arrays_with_their_classes_as_pandas_and_mogonet_write_them(make, study):
    x, y = np.tile(study.rna, 2), np.arange(12) % 3
    frame = pd.concat([pd.DataFrame(x), pd.DataFrame(y)], axis=1)
    appended = [make.csv(name, frame, index=False) for name in ("a.csv", "b.csv")]
    arrays = {"1_tr.csv": x, "2_tr.csv": x, "labels_tr.csv": y}
    apart = [
        make.written(name, lambda f, a=a: np.savetxt(f, a, delimiter=","))
        for name, a in arrays.items()
    ]
    for data in load(*appended), load(*apart):
        np.testing.assert_array_equal(data.views, [x, x])
        assert data.labels.tolist() == y.tolist()


def test_one_long_table(make, study):
    parts = {"rna": study.rna.stack(), "protein": study.protein.stack()}
    long = pd.concat(parts, names=["view", "sample", "feature"]).rename("value").reset_index()
    long["subtype"] = study.labels[long["sample"]].to_numpy()
    study.check(load(make.csv("long.csv", long, index=False)))
    study.check(load(long))
    with pytest.raises(InputError, match=r"'0040', 'TP53'.* of another"):
        load(pd.concat([long, long[:1]]))


def test_a_folder_of_parquet_parts(make, study, tmp_path):
    for name, frame in (("a.parquet", study.rna), ("b", study.protein)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "_SUCCESS").touch()
        for i, part in enumerate((frame[:5], frame[5:])):
            part.reset_index().to_parquet(tmp_path / name / f"part-0000{i}.snappy.parquet")

    def pack(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            for path in tmp_path.glob("*/*"):
                archive.write(path, path.relative_to(tmp_path.parent))

    for files in (
        [tmp_path],
        [tmp_path / "a.parquet", tmp_path / "b"],
        [make.written("x.zip", pack)],
    ):
        data = load(*files)
        study.check(data, labelled=False)
        assert data.view_names == ["a", "b"]


def test_partitioned_parquet_keeps_its_column(make, study, tmp_path):
    study.rna.join(study.labels).to_parquet(
        folder := tmp_path / "rna", partition_cols=["subtype"], basename_template="part-{i}.parquet"
    )
    study.check(load(folder, make.csv("p.csv", study.protein)))


def test_formulas_without_values_are_refused(make):
    book = openpyxl.Workbook()
    for row in (["id", "u", "v"], ["a", 1, "=B2*2"], ["b", 2, "=B3*2"]):
        book.active.append(row)
    with pytest.raises(InputError, match=r"'Sheet' of 'a\.xlsx' has formulas with no saved value"):
        load(make.written("a.xlsx", book.save))


def test_matlab_skips_only_what_it_cannot_use(make, study):
    x, y = study.rna.to_numpy(), np.arange(12) % 3
    made = MatlabObject(np.zeros((1, 1), [("day", object)]), "datetime")
    nested = np.array([np.array([1, "a"], object), np.ones((1, 2))], object)
    reading = read(make.mat({"data": {"X1": x, "made": made, "X2": x, "y": y}, "params": nested}))
    np.testing.assert_array_equal(reading.data.views, [x, x])
    assert reading.data.labels.tolist() == y.tolist()
    assert "MATLAB object" in reading.summary()
    assert "'params'" in reading.summary()


def test_masks_in_the_data_file(make):
    mask = np.column_stack([np.arange(8) > 1, np.arange(8) < 6])
    counts = [np.arange(24.0).reshape(8, 3) % 2 * seen[:, None] for seen in mask.T]
    assert (
        load(make.mat({"X": counts, "y": np.arange(8) % 2, "ind_folds": mask})).observed.tolist()
        == mask.tolist()
    )
    file = make.mat({"X": [np.eye(8, 3), np.eye(8, 4)], "masks": [mask, mask[::-1]]})
    data = load(file, mask=False)
    assert data.observed.all()
    np.testing.assert_array_equal(read_folds(file, data), [mask, mask[::-1]])


@pytest.fixture
def mudata(make, study, tmp_path):
    path = tmp_path / "d.h5mu"
    path.write_bytes(make.h5mu({"rna": study.rna, "prot": study.protein}, study.labels).content)
    with h5py.File(path, "r+") as file:
        file["mod"].attrs["mod-order"] = ["rna", "prot"]
        file["obs"].attrs["column-order"] = ["cell_type"]
    return path


def test_mudata_modalities(mudata, study):
    with h5py.File(mudata, "r+") as file:
        file.copy("mod/rna", "mod/airr")
        del file["mod/airr/X"]
        file["mod/rna/obs/cluster"], file["mod/prot/obs/cluster"] = [0, 1] * 6, [2] * 9
    study.check(load(mudata))
    assert load(mudata, labels="rna:cluster").labels.tolist() == [0, 1] * 6
    with h5py.File(mudata, "r+") as file:
        file["obs"].attrs["column-order"] = []
    with pytest.warns(UserWarning, match="'rna:cluster', 'prot:cluster' differ|no matrix X"):
        study.check(load(mudata), labelled=False)
    with h5py.File(mudata, "r+") as file:
        file.attrs["axis"] = 1
    with pytest.raises(InputError, match="cohorts"):
        load(mudata)


def test_an_anndata_file_a_view(mudata, study, tmp_path):
    for name in ("rna", "prot"):
        with h5py.File(mudata) as source, h5py.File(tmp_path / f"{name}.h5ad", "w") as file:
            for key in source[f"mod/{name}"]:
                source.copy(f"mod/{name}/{key}", file)
    study.check(load(tmp_path / "rna.h5ad", tmp_path / "prot.h5ad"), labelled=False)


def test_results_go_into_a_copy_by_name(mudata, study, tmp_path):
    before, copy, ids = mudata.read_bytes(), tmp_path / "copy.h5mu", study.rna.index[:0:-1]
    columns = pd.DataFrame({"cluster": pd.Categorical(np.arange(11) % 2), "confidence": 0.5}, ids)
    annotate(mudata, copy, columns, study.rna.loc[ids].to_numpy())
    assert mudata.read_bytes() == before
    assert load(copy, labels="mvcore_cluster").labels.tolist() == [None, *"01010101010"]
    with h5py.File(copy) as file:
        np.testing.assert_array_equal(file["obsm/X_mvcore"], [[np.nan] * 3, *study.rna[1:].values])
        assert file["obs/mvcore_cluster"].attrs["encoding-type"] == "categorical"
    with pytest.raises(InputError, match="into a copy"):
        annotate(mudata, mudata, columns, np.ones((11, 2)))


def test_the_command_writes_results_back(mudata, tmp_path):
    out, copy = tmp_path / "out.csv", tmp_path / "copy.h5mu"
    line = ["cluster", mudata, "--k", 2, "--out", out, "--write-back", copy]
    assert CliRunner().invoke(app, list(map(str, line))).exit_code == 0
    clusters = pd.read_csv(out)["cluster"].astype(str).tolist()
    assert load(copy, labels="mvcore_cluster").labels.tolist() == clusters


def test_a_bug_in_a_reader_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr("mvcore.io.text.lay_out", None)
    with pytest.raises(TypeError, match="not callable"):
        load(Upload("a.csv", b"1,2"))
