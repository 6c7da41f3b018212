"""A table as people really save it reads like the clean one."""

import csv
import re

import numpy as np
import pandas as pd
import pytest

from mvcore import InputError, load
from mvcore.io import read


def lines(change):
    return lambda frame: "\n".join(change(frame.to_csv().splitlines())) + "\n"


def r_table(frame, separator):
    return frame.to_csv(sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC)


def grouped(frame, marks):
    text = frame.map(lambda x: f"{x:,}".translate(str.maketrans(",.", marks)))
    return text.to_csv(sep=";" if marks[1] == "," else ",")


SPELLINGS = {
    "clean": lambda f: f.to_csv(),
    "tabs": lambda f: f.to_csv(sep="\t"),
    "decimal commas": lambda f: f.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda f: f.to_csv(decimal=","),
    "thousands commas": lambda f: grouped(f, ",."),
    "thousands points": lambda f: grouped(f, ".,"),
    "thousands spaces": lambda f: grouped(f, "\u00a0,"),
    "aligned with spaces": lambda f: f.reset_index().to_string(index=False),
    "all quoted": lambda f: f.to_csv(quoting=csv.QUOTE_ALL),
    "Windows": lambda f: f.to_csv(lineterminator="\r\n"),
    "old Mac": lambda f: f.to_csv(lineterminator="\r"),
    "byte-order mark": lambda f: "\ufeff" + f.to_csv(),
    "R's short header": lambda f: r_table(f, "\t"),
    "R's write.table": lambda f: r_table(f, " "),
    "R's row numbers": lambda f: f.reset_index().rename(lambda i: i + 1).to_csv(),
    "unnamed IDs": lambda f: f.to_csv(index_label=""),
    "oddly named IDs": lambda f: f.to_csv(index_label="Kennung"),
    "IDs last": lambda f: f.assign(SampleID=f.index).to_csv(index=False),
    "typographic minus": lambda f: f.to_csv().replace("-", "−"),
    "accountants": lambda f: re.sub(r"-([\d.]+)", r"(\1)", f.to_csv()),
    "padded": lambda f: f.to_csv().replace(",", " , "),
    "title": lines(lambda rows: ["Export of 3 May", "", *rows]),
    "title with no gap": lines(lambda rows: ["Export of 3 May", *rows]),
    "details": lines(lambda rows: ["Exported by,Lab 2", "Rows,12", "", *rows]),
    "remarks": lines(lambda rows: ["# made by a, b, c, d, e, f", *rows, "# end"]),
    "commented header": lines(lambda rows: ["#" + rows[0], *rows[1:]]),
    "empty rows": lines(lambda rows: [*rows[:3], "", "  ", ",,,", *rows[3:], ",,", ""]),
    "trailing separators": lines(lambda rows: [rows[0], *(row + "," for row in rows[1:])]),
    "units": lines(lambda rows: [rows[0], ",mg" * rows[0].count(","), *rows[1:]]),
    "title with many commas": lines(lambda rows: ["a, b, c, d, e, f", "", *rows]),
    "line break in a name": lambda f: f.to_csv(index_label="sample\nID"),
    "footnotes": lines(lambda rows: [*rows, "", "Note: in mg, fasting", "Sent May 3, 2020"]),
    "padded footnote": lines(lambda rows: [*rows, "* Below the limit" + "," * rows[0].count(",")]),
    "psql's count": lines(lambda rows: [*rows, "(12 rows)"]),
    "two header rows": lambda frame: pd.concat({"assay": frame}, axis=1).to_csv(),
    "totals": lines(lambda rows: [*rows, "Total" + ",99" * rows[0].count(",")]),
    "features in rows": lambda f: f.T.to_csv(),
    "features in rows, from R": lambda f: r_table(f.T, "\t"),
    "features in rows, annotated": lambda f: f.T.assign(note="ok").to_csv(index_label="gene"),
}


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_like_the_clean_file(make, study, spelling, both):
    write = SPELLINGS[spelling]
    protein = write(study.protein) if both else study.protein.to_csv()
    files = make.text("rna.txt", write(study.rna)), make.text("protein.txt", protein)
    study.check(load(*files, labels=make.csv("truth.csv", study.labels)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(make, study, encoding):
    labels = make.text("labels.csv", study.labels.to_csv(), encoding)
    study.check(load(make.csv("rna.csv", study.rna), make.csv("p.csv", study.protein), labels))


def test_a_named_encoding(make):
    files = (make.text(n, "id,вес\nа,1\nб,2\n", "cp1251") for n in ("a.csv", "b.csv"))
    assert list(load(*files, encoding="cp1251").sample_ids) == ["а", "б"]


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", "None", "#N/A", "-", ".", "?"])
@pytest.mark.parametrize("mark", [".", ","])
def test_spellings_of_a_gap(make, gap, mark):
    table = f"id;u;v\nNA;{gap};1{mark}5\nb;2{mark}5;3\nc;{gap};{gap}\n"
    data = load(make.text("a.csv", table), make.text("b.csv", "id,w\nNA,1\nb,2\nc,3\n"))
    np.testing.assert_array_equal(data.views[0], [[np.nan, 1.5], [2.5, 3], [np.nan, np.nan]])
    assert list(data.sample_ids) == ["NA", "b", "c"]
    assert data.observed[:, 0].tolist() == [True, True, False]


@pytest.mark.parametrize(
    "header", ["", "u,v,w\n", "0,1,2\n", "V1,V2,V3\n", "Spectra\n\n", "400,402,404\n"]
)
def test_tables_without_ids_match_by_position(make, header):
    body = "0.5,1.5,0.25\n,,\n3.5,2.5,0.75\n1.5,0.5,4.5\n"
    other = make.text("b.csv", "7.5\n8.5\n9.5\n6.5\n")
    options = {"header": {"a": True}} if header.startswith("400") else {}
    data = load(
        make.text("a.csv", header + body), other, make.text("label.csv", "1\n1\n2\n2\n"), **options
    )
    np.testing.assert_array_equal(data.views[0][[0, 2]], [[0.5, 1.5, 0.25], [3.5, 2.5, 0.75]])
    assert data.observed[:, 0].tolist() == [True, False, True, True]
    assert data.labels.tolist() == [1, 1, 2, 2]


def test_an_empty_row_in_only_one_table_is_spacing(make):
    data = load(make.text("a.csv", "1.5,2\n,\n3.5,4\n"), make.text("b.csv", "5.5,6\n7.5,8\n"))
    np.testing.assert_array_equal(data.views[0], [[1.5, 2], [3.5, 4]])


def test_the_header_that_pandas_gives_an_array_of_counts(make):
    counts = np.random.default_rng(0).poisson(5, (12, 3))
    files = (make.csv(name, pd.DataFrame(counts), index=False) for name in ("a.csv", "b.csv"))
    np.testing.assert_array_equal(load(*files).views[0], counts)


def test_ids_without_a_header(make):
    a, b = "s1,1,2\ns2,3,4\ns3,5,6\n", "s3,9\ns1,7\n"
    data = load(make.text("a.csv", a), make.text("b.csv", b))
    np.testing.assert_array_equal(data.views[1].ravel(), [7, np.nan, 9])


def test_numbers_as_column_names(make):
    a = "sample,400,402\nx,0.5,0.25\nz,1.5,2.5\n"
    data = load(make.text("a.csv", a), make.text("b.csv", ",0\nz,1\nx,2\n"))
    assert data.feature_names == [["400", "402"], ["0"]]
    assert data.views[1].ravel().tolist() == [2, 1]


@pytest.mark.parametrize(
    ("table", "message", "option", "values"),
    [
        ("id\tu\na\t1,234\nb\t5,678\n", "decimal=", {"decimal": ","}, [1.234, 5.678]),
        ("id;u\na;1.234\nb;56\n", "decimal=", {"decimal": ","}, [1234, 56]),
        ("a,1\nb,2\n", "header=", {"header": {"one": False}}, [1, 2]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(make, table, message, option, values):
    files = make.text("one.txt", table), make.text("two.csv", "id,w\na,1\nb,2\n")
    with pytest.raises(InputError, match=message):
        load(*files)
    assert load(*files, **option).views[0].ravel().tolist() == values


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,u,v\na,1,2\nb,3,4\nc,5", "'c,5' is 2 wide.*truncated"),
        ("id,u,v\na,1,2\nb,3,4,9\nc,5,6\n", "'b,3,4,9' is 4 wide"),
        ("id,u\na,1.5\nb,about 2\nc,3\n", "'u' of 'one'.*sample 'b' has 'about 2'"),
        ("id,u\na,1\nb,-inf\n", "'one' has infinite values in sample 'b'"),
        ("id,u\na,1\n,2\n", "row 2 of 'one' has no ID"),
        ("id,u\n", "no data rows"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_culprit(make, table, message):
    with pytest.raises(InputError, match=message):
        load(make.text("one.csv", table), make.text("two.csv", "id,w\na,1\nb,2\n"))


def test_skipped_rows_are_reported(make, study):
    table = "Quarterly export\n" + study.rna.to_csv() + "Total,1,2,3\n"
    summary = read(make.text("rna.csv", table), make.csv("p.csv", study.protein)).summary()
    assert "'Quarterly export'" in summary
    assert "'Total'" in summary


def test_a_footnote_is_reported_but_a_row_cut_short_is_refused(make):
    table = "id,u,w\nIsle of the sea,1.5,2\nb,2.5,3\nc,0.5,1\n"
    other = make.text("b.csv", "id,p\nb,1.5\nc,2.5\n")
    assert "'Source: us'" in read(make.text("a.csv", table + "Source: us"), other).notes[0]
    for cut in ("Cape of good hope,1.", "d"):
        with pytest.raises(InputError, match="truncated"):
            read(make.text("a.csv", table + cut), other)


def test_a_file_of_several_chunks(make):
    rows = [f'{i:07},{i % 3},{i}.5,"a\nb{i % 2}",{"0," * 60}1' for i in range(32_000)]
    rows[20_000] += "\n\n# a remark"
    header = ",".join(["id", "dose", "u", "site", *(f"z{j}" for j in range(61))])
    files = make.text("a.csv", "\n".join([header, *rows])), make.text("b.csv", "id,w\n0031999,1\n")
    data = read(*files, categorical=["dose"]).data
    columns, i = dict(zip(data.feature_names[0], data.views[0].T, strict=True)), np.arange(32_000)
    np.testing.assert_array_equal(columns["u"], i + 0.5)
    np.testing.assert_array_equal(columns["dose=2"], i % 3 == 2)
    np.testing.assert_array_equal(columns["site=a\nb1"], i % 2)
    assert list(data.sample_ids[data.observed[:, 1]]) == ["0031999"]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
@pytest.mark.parametrize(
    ("cell", "value"),
    [("NA", np.nan), ("", np.nan), ("nan", np.nan), (" 2.5", 2.5), ("(2.5)", -2.5), ("5%", 0.05)],
)
def test_a_cell_reads_alike_in_the_first_chunk_and_a_later_one(make, separator, mark, cell, value):
    rows = [f"{i}.25,1.5,{'0.125,' * 60}1" for i in range(6_000)]
    for r in (3, 5_900):
        rows[r] = rows[r].replace("1.5", cell)
    text = "\n".join(rows).translate(str.maketrans(",.", separator + mark))
    view = load(make.text("a.csv", text), make.npz(b=np.ones((6_000, 2)))).views[0]
    expected = np.full(6_000, 1.5)
    expected[[3, 5_900]] = value
    np.testing.assert_array_equal(view[:, :2].T, [np.arange(6_000) + 0.25, expected])


def test_a_later_chunk_tells_spacing_from_a_missing_view_and_names_a_slip(make):
    rows = [f"{i}.25,1.5,{'0.125,' * 60}1" for i in range(6_000)]
    rows[5_900] = "NA," * 62
    rows.insert(5_950, "," * 62)
    other = make.npz(b=np.ones((6_000, 2)))
    data = load(make.text("a.csv", "\n".join(rows)), other)
    assert np.flatnonzero(~data.observed[:, 0]).tolist() == [5_900]
    assert data.views[0][-1, 0] == 5_999.25
    rows[5_800] = rows[5_800].replace("1.5", "1.5o")
    with pytest.raises(InputError, match=r"data row 5801 has '1\.5o'"):
        load(make.text("a.csv", "\n".join(rows)), other)


def test_empty_lines_in_a_column_of_labels_are_unknown_labels(make):
    views = (make.text(name, "0.5,1\n" * 6) for name in ("a.csv", "b.csv"))
    data = load(*views, labels=make.text("y.txt", "\ncat\n\ncat\ncat\ncat\n"))
    assert data.labels.tolist() == [None, "cat", None, "cat", "cat", "cat"]
