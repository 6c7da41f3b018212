import csv
import dataclasses
import io
import zipfile
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from mvcore import InputError, MultiViewData
from mvcore.assessment.features import distinguishing_features
from mvcore.runs import tables

read_excel = partial(pd.read_excel, engine="openpyxl")

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "x\n=1"]


def test_the_tables_say_what_the_model_holds(run):
    clusters = tables.clusters(run)
    assert list(clusters) == ["sample_id", "cluster", "confidence", "imputed_views", "label"]
    assert clusters["cluster"].tolist() == run.model.labels_.tolist()
    mask = tables.mask(run).set_index("sample_id")
    for row in clusters.itertuples():
        assert row.imputed_views == "|".join(mask.columns[mask.loc[row.sample_id] == 0])
    assert (clusters["imputed_views"] != "").mean() == 0.4
    points = tables.embedding(run).filter(like="protein_")
    np.testing.assert_array_equal(points, np.hsplit(run.model.embedding_, 3)[1])
    prototypes = tables.prototypes(run).set_index(["view", "cluster"])
    np.testing.assert_array_equal(prototypes.loc["lipid", 1], run.model.prototypes_[2, 1])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_features_are_ranked_by_their_effect_on_observed_values(container):
    rng = np.random.default_rng(0)
    clusters = np.arange(60) % 3
    x = rng.normal(size=(60, 5)) * [1, 1000, 1, 0, 1] + [0, 0, 0, 7, 0]
    x[clusters == 1, 2] -= 4
    x[::7, 2] = np.nan
    seen = np.column_stack([np.arange(60) >= 10, np.ones(60)])
    data = MultiViewData([container(x), x], observed=seen, feature_names=[list("abcde"), None])

    found = distinguishing_features(data, clusters, 5).query("cluster == 1 and view == 'view_0'")

    column, inside = x[10:, 2], clusters[10:] == 1
    means = np.nanmean(column[inside]), np.nanmean(column[~inside])
    first = found.iloc[0]
    assert first["feature"] == "c" and "d" not in set(found["feature"])
    assert (first["mean_in_cluster"], first["mean_elsewhere"]) == pytest.approx(means)
    assert first["effect"] == pytest.approx((means[0] - means[1]) / np.nanstd(column))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(separator):
    table = pd.DataFrame({"=name": FORMULAS, "mixed": [1, *FORMULAS[1:]], "x": -1.5})
    text = tables.to_csv(table).decode()
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert [c for c in cells if c.lstrip().startswith(tuple("=+-@")) and c != "-1.5"] == []
    assert len(pd.read_csv(io.StringIO(text))) == len(FORMULAS)


def test_harmless_text_is_left_alone():
    ids = ["0042", "-1", "+3.5", "TCGA-01", "a@b.org", "Zoë, M."]
    written = pd.read_csv(io.BytesIO(tables.to_csv(pd.DataFrame({"id": ids}))), dtype=str)
    assert written["id"].tolist() == ids


def test_a_workbook_holds_text_as_text():
    content = tables.to_excel(pd.DataFrame({"=id": ["=1+1", "0042", "#N/A"]}))
    cells = openpyxl.load_workbook(io.BytesIO(content)).active["A"]
    assert [(c.value, c.data_type) for c in cells] == [
        (text, "s") for text in ("=id", "=1+1", "0042", "#N/A")
    ]


def test_the_zip_holds_every_table_that_the_run_can_fill(run):
    def names(run):
        return set(zipfile.ZipFile(io.BytesIO(tables.to_zip(run))).namelist())

    reopened = dataclasses.replace(run, data=None)
    assert names(run) == {f"{name}.csv" for name in tables.TABLES}
    assert names(run) - names(reopened) == {"features.csv"}
    with pytest.raises(InputError, match="its data"):
        tables.features(reopened)


@pytest.mark.parametrize(
    ("name", "read"),
    [("t.TSV", pd.read_table), ("t.xlsx", read_excel), ("t.parquet", pd.read_parquet)],
)
def test_the_suffix_decides_the_format(run, tmp_path, name, read):
    tables.write(tables.clusters(run), tmp_path / name)
    assert read(tmp_path / name)["cluster"].tolist() == run.model.labels_.tolist()


def test_the_features_table_is_complete():
    x = np.random.default_rng(0).normal(size=(20, 30)) * (np.arange(30) > 0)
    found = distinguishing_features(MultiViewData([x, x]), np.arange(20) % 2)
    assert len(found) == 2 * 2 * 30
    assert found[found["effect"].isna()][["feature", "rank"]].values.tolist() == [["0", 30]] * 4
