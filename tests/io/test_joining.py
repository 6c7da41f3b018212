"""IDs, labels, orientation and the assignment of columns to views."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mvcore
from mvcore import InputError, MultiViewData, load
from mvcore.io import load_call, parse_views, read, read_new

IDS = ["0042", "42", "NA", "a b", "=1+1", "<b>x</b>", "Ünï", 'q"r', "1e5", "x,y", "[l](u)", "-"]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.sampled_from(IDS[2:]), unique=True), min_size=2, max_size=4), st.randoms()
)
def test_each_value_stays_with_its_id(make, id_lists, random):
    frames = []
    for v, ids in enumerate(id_lists):
        ids = random.sample([*IDS[:2], *ids], len(ids) + 2)
        values = [[100.5 * v + IDS.index(name), v] for name in ids]
        frames.append(pd.DataFrame(values, pd.Index(ids, name="sample"), [f"u{v}", f"w{v}"]))
    files = [make.csv(f"t{v}.csv", frame) for v, frame in enumerate(frames)]
    for data in load(*files), MultiViewData(frames):
        assert set(data.sample_ids) == set().union(*(frame.index for frame in frames))
        for view, seen, frame in zip(data.views, data.observed.T, frames, strict=True):
            assert set(data.sample_ids[seen]) == set(frame.index)
            np.testing.assert_array_equal(view[seen], frame.loc[data.sample_ids[seen]])


@pytest.fixture
def tables(make):
    return lambda *texts: [make.text(f"{n}.csv", t) for n, t in zip("abcd", texts, strict=False)]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["id,u\np,1\np,2\nq,3\n", "id,w\np,1\nq,2\n"], "Duplicate sample IDs in 'a': 'p'"),
        (["id,u\np,1\nq,2\n", "id,w\nr,1\ns,2\n"], "'b' has no sample ID in common with 'a'"),
        (["id,t,u,v\np,1,2,3\n", "id,t,u,v\nr,1,2,3\n"], "no sample ID in common"),
        (
            ["id,u\np,1\n", "id,v\np,1\n", "id,w\nq,1\n", "id,z\nq,1\n"],
            "No chain.*'a', 'b'.*'c', 'd'",
        ),
        (["id,u\np,1\nq,2\n", "1.5\n2.5\n"], "none were found in 'b'.*id_column=False"),
        (["1.5,2\n3,4\n5,6\n", "1.5,2\n3,4\n"], "'a' has 3, 'b' has 2"),
        (["id,u,v\np,1,2\nq,3,4\n"], "two views are needed; found only 'a'"),
        (["id,u\np,1\nq,NA\n", "id,w\np,1\n"], "no view at all: 'q'.*skip_empty"),
        (["id,u\n0042,1\n1000,2\n", "id,w\n42,1\n1000,2\n"], "'0042' and 'b' has '42'.*match_ids"),
        (["id,u,class\np,1,x\n", "id,w,class\np,1,z\n"], "'p' is labelled 'x' in one table"),
    ],
)
def test_refusals(tables, texts, message):
    with pytest.raises(InputError, match=message):
        load(*tables(*texts))


def test_options_that_settle_a_join(tables):
    files = tables("id,u\n0042,1\nAB-1,2\nc,3\n", "id,w\nab.1,4\n42,5\nc,6\n")
    assert load(*files, match_ids="loose").views[1].ravel().tolist() == [5, 4, 6]
    assert load(*files, match_ids="exact").n_samples == 5
    assert load(*files, id_column=False).views[1].ravel().tolist() == [4, 5, 6]
    with pytest.warns(UserWarning, match="no view: 'q'"):
        assert load(*tables("id,u\np,1\nq,NA\n", "id,w\np,1\n"), skip_empty=True).n_samples == 1


def test_row_numbers_never_beat_real_ids(tables):
    data = load(
        *tables("id,code,u\n1,p1,1\n2,q2,2\n3,r3,3\n", "id,code,w\n1,r3,6\n2,p1,4\n3,q2,5\n")
    )
    assert data.feature_names == [["u"], ["w"]]
    assert data.views[1].ravel().tolist() == [4, 5, 6]


def test_rows_counted_from_zero_and_from_one_are_the_same_rows(tables):
    data = load(*tables(",u\n0,1.5\n1,2.5\n2,3.5\n", '"","w"\n"1",4\n"2",5\n"3",6\n'))
    np.testing.assert_array_equal(np.hstack(data.views), [[1.5, 4], [2.5, 5], [3.5, 6]])


def test_whole_numbers_that_tables_share_are_ids(tables):
    data = load(*tables("nr,u\n11,1\n15,2\n12,3\n", "nr,w\n12,6\n11,4\n15,5\n"))
    assert data.views[1].ravel().tolist() == [4, 5, 6]


@pytest.mark.parametrize("name", ["id", "nr", ""])
def test_ids_that_count_up_in_only_one_table(make, name):
    frame = pd.DataFrame({"u": np.arange(12) + 0.5}, pd.RangeIndex(1, 13, name=name))
    data = load(make.csv("a.csv", frame), make.csv("b.csv", frame[::-1].add_suffix("2")))
    np.testing.assert_array_equal(data.views[1], frame)


def test_row_numbers_cannot_say_which_samples_a_shorter_table_lacks(tables):
    files = tables(",u\n0,1.5\n1,2.5\n2,3.5\n", ",w\n0,4.5\n1,6.5\n")
    with pytest.raises(InputError, match="'a' has 3, 'b' has 2"):
        load(*files)
    assert load(*files, id_column="column 1").observed[:, 1].tolist() == [True, True, False]


@pytest.mark.parametrize("ids", [list(range(1, 13)), [f"S{i}" for i in range(12)]])
def test_features_in_rows_with_numbered_samples(make, study, ids):
    rna, other = study.rna.set_axis(ids), study.rna.set_axis(ids).add_suffix("_2")[:1:-1]
    data = load(make.csv("a.csv", rna.T), make.csv("b.csv", other.T))
    np.testing.assert_array_equal(data.views[1][2:], rna[2:])


def test_two_cohorts_are_not_taken_for_features_in_rows(make, study):
    early, late = (
        study.rna.set_axis(["age", "mass", "size"], axis=1)
        .rename(lambda i, p=p: p + i)
        .rename_axis(None)
        for p in "AB"
    )
    with pytest.raises(InputError, match="no sample ID in common"):
        load(make.csv("a.csv", early), make.csv("b.csv", late))


def test_tables_that_share_both_sides_need_an_orientation(make):
    frame = pd.DataFrame(np.arange(30.5, 0, -1)[:30].reshape(5, 6), list("vwxyz"), list("abcdef"))
    files = make.csv("rna.csv", frame), make.csv("copies.csv", frame + 1)
    with pytest.raises(InputError, match='orientation="columns"'):
        load(*files)
    assert load(*files, orientation="columns").n_samples == 6
    labels = make.text("labels.csv", "sample,class\na,1\nb,2\nc,1\n")
    assert load(*files, labels=labels).n_samples == 6


def test_labels_ids_and_free_text_never_become_features_unseen(make, study):
    rna = study.rna.assign(Class=[1, 2, 3] * 4, batch_id=[7, 8] * 6, who=list("abcdefghijkl"))
    files = (
        make.csv("rna.csv", rna.assign(sex=["Male", "female", "male "] * 4)),
        make.csv("p.csv", study.protein),
    )
    with pytest.warns(UserWarning) as heard:
        data = load(*files)
    assert data.feature_names[0] == ["TP53", "MYC", "AKT", "sex=Male", "sex=female"]
    assert data.labels.tolist() == [1, 2, 3] * 4
    said = " ".join(str(warning.message) for warning in heard)
    assert all(repr(name) in said for name in ("sex", "who", "Class", "batch_id"))
    reading = read(*files, labels="sex", drop=["MYC"], categorical=["batch_id"])
    assert reading.data.feature_names[0] == ["TP53", "AKT", "batch_id=7", "batch_id=8"]
    assert set(reading.views[0].dropped) == {"MYC", "Class", "sex", "who"}
    assert reading.data.labels[1] == "female"


def test_the_report(make, study):
    labels = pd.concat([study.labels[1:], pd.Series({"stranger": "Basal"}, name="subtype")])
    files = make.csv("rna.csv", study.rna), make.csv("protein.csv", study.protein)
    reading = read(*files, labels=make.csv("labels.csv", labels))
    assert reading.overlap.tolist() == [[12, 9], [9, 9]]
    assert reading.unmatched == {"rna": ["0040", "0041", "0042"], "labels": ["stranger"]}
    assert reading.data.labels[0] is None
    assert "3 classes, unknown for 1" in reading.summary()


def test_labels_without_ids_cannot_follow_tables_in_different_orders(make, study):
    files = make.csv("rna.csv", study.rna), make.csv("protein.csv", study.protein)
    with pytest.raises(InputError, match="no sample IDs"):
        load(*files, labels=list(study.labels))
    study.check(load(*files, labels=study.labels[::-1]))


def test_a_mask_table_is_matched_by_id_and_view_name(make, study):
    files = make.csv("rna.csv", study.rna), make.csv("protein.csv", study.protein)
    mask = pd.DataFrame({"protein": 1, "rna": [1] * 11 + [0]}, study.rna.index)[::-1]
    data = load(*files, mask=make.csv("mask.csv", mask))
    assert list(data.sample_ids[~data.observed[:, 0]]) == ["0051"]
    assert np.isnan(data.views[0][-1]).all()


def test_one_wide_table(make, study):
    wide = pd.concat([study.rna, study.protein, study.labels], axis=1)
    views = parse_views(["rna = TP53..AKT", "protein=p5*, her2"])
    study.check(load(make.csv("wide.csv", wide), views=views))
    with pytest.raises(InputError, match="'nope' of the view 'b'"):
        load(make.csv("wide.csv", wide), views={"a": ["MYC"], "b": ["nope"]})
    prefixed = study.rna.add_prefix("rna_").join(study.protein.add_prefix("protein_"))
    data = load(make.csv("wide.csv", prefixed))
    assert data.view_names == ["rna", "protein"]
    assert data.observed.sum(axis=0).tolist() == [12, 9]


@pytest.mark.parametrize(
    "options",
    [
        {"views": ["rna", "nope"]},
        {"labels": "nope"},
        {"labels": "nope.csv"},
        {"id_column": "nope"},
        {"drop": "nope"},
        {"orientation": "nope"},
        {"header": {"nope": True}},
        {"encoding": "nope"},
        {"nope": 1},
    ],
)
def test_a_mistyped_option_is_never_ignored(make, study, options):
    with pytest.raises(InputError, match="nope"):
        load(make.csv("rna.csv", study.rna), make.csv("protein.csv", study.protein), **options)


def test_the_call_as_python_reads_the_same_data(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study.rna.to_csv("it's.csv"), study.protein.to_csv("p.csv"), study.labels.to_csv("l.csv")
    call = load_call(["it's.csv", "p.csv"], {"labels": "l.csv", "mask": None})
    study.check(eval(call, {"mvcore": mvcore}))


def test_new_samples_may_be_one_row_of_one_view(make):
    like = (["rna", "clinic"], [["TP53", "MYC"], ["age", "sex=female", "sex=male"]], [2, 3])
    data = read_new(make.text("today.csv", "code,Sex,age\nP1,MALE,50\n"), like=like).data
    assert (data.view_names, list(data.sample_ids)) == (["rna", "clinic"], ["P1"])
    assert data.observed.tolist() == [[False, True]]
    assert dict(zip(data.feature_names[1], data.views[1][0], strict=True)) == {
        "age": 50,
        "sex=male": 1,
    }
    unknown = read_new(make.text("clinic.csv", "id,sex,age\nP1,NA,50\n"), like=like).data
    assert unknown.feature_names[1] == ["sex=female", "sex=male", "age"]
    np.testing.assert_array_equal(unknown.views[1], [[np.nan, np.nan, 50]])
    wide = read_new(make.text("wide.csv", "id,age,MYC,TP53\nP1,50,1,2\n"), like=like).data
    assert wide.feature_names == [["MYC", "TP53"], ["age"]]
    with pytest.raises(InputError, match="which fitted view 'x' is"):
        read_new(make.text("x.csv", "id,q\nP1,1\n"), like=like)


def test_new_samples_in_arrays(make):
    like = (["X1", "X2"], [None, None], [2, 3])
    data = read_new(make.npz(view_1=np.ones((1, 3))), like=like).data
    assert data.observed.tolist() == [[False, True]]
    data = read_new(make.mat({"X": [np.ones((2, 5)), np.ones((3, 5))]}), like=like).data
    assert [view.shape for view in data.views] == [(5, 2), (5, 3)]


def test_labels_come_from_every_view_or_from_a_table_that_is_no_view(tables):
    files = tables(
        "id,u,class\np,1,x\nq,2,\n", "id,w,class\nq,1,z\nr,2,x\n", "id,site,age\nr,n,5\n"
    )
    assert read(*files[:2]).data.labels.tolist() == ["x", "z", "x"]
    assert read(*files, views=["a", "b"], labels="site").data.labels.tolist() == [None, None, "n"]
    with pytest.raises(InputError, match="may be 'site', 'age'"):
        load(*files[:2], labels=files[2])


def test_a_copy_of_a_table_counts_once(make, study):
    files = [make.csv(name, study.rna) for name in ("rna.csv", "rna.txt")]
    with pytest.warns(UserWarning, match="second copy of 'rna'"):
        study.check(load(*files, make.csv("p.csv", study.protein)), labelled=False)


def test_new_samples_keep_their_numbers_as_ids(tables):
    like = (["a", "b"], [["u"], ["w"]], [1, 1])
    data = read_new(*tables("u,mouse\n1,7\n2,9\n", "w,mouse\n4,9\n3,7\n"), like=like).data
    assert (list(data.sample_ids), data.views[1].ravel().tolist()) == (["7", "9"], [3, 4])
