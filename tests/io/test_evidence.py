"""What tables share decides how they are joined. Where that is even, the reader asks."""

import numpy as np
import pandas as pd
import pytest

from mvcore import InputError, MultiViewData, load
from mvcore.cli.options import as_flags
from mvcore.cli.outputs import deliver
from mvcore.cpspan.schema import Schema
from mvcore.io import read, read_covariates, read_new
from mvcore.tables.options import reword

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 30
ORDER = np.random.default_rng(0).permutation(N)
A, B = (
    pd.DataFrame(np.random.default_rng(seed).normal(size=(N, len(names))).round(3), columns=names)
    for seed, names in enumerate((["TP53", "MYC", "AKT", "BRAF", "KRAS"], ["pa", "pb"]))
)
WORDS = [f"R{7 * i}x" for i in range(N)]


def keyed(frame, **columns):
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


def check(data):
    """Each sample has the rows of A and B that belong together, and no column but theirs."""
    assert data.feature_names == [list(A), list(B)]
    both = data.observed.all(axis=1)
    rows = [A.to_numpy().tolist().index(row) for row in data.views[0][both].tolist()]
    assert len(rows) > N / 2
    np.testing.assert_array_equal(data.views[1][both], B.iloc[rows])


@pytest.fixture(params=["csv", "csv with row numbers", "parquet", "DataFrames"])
def joined(request, make):
    write = {
        "csv": lambda name, frame: make.csv(f"{name}.csv", frame, index=False),
        "csv with row numbers": lambda name, frame: make.csv(f"{name}.csv", frame),
        "parquet": lambda name, frame: make.written(f"{name}.parquet", frame.to_parquet),
    }.get(request.param)
    return lambda a, b: load(write("a", a), write("b", b)) if write else MultiViewData([a, b])


@pytest.mark.parametrize("ids", [WORDS, range(1, N + 1), ORDER * 13 + 1000, ORDER + 2**60])
def test_a_shared_column_beats_row_numbers_whatever_it_is_called(joined, ids):
    a, b = keyed(A, batch=1.5, animal=ids), keyed(B, animal=ids).iloc[ORDER].reset_index(drop=True)
    a = a[[*A, "animal"]]
    check(joined(a, b))
    check(joined(a[2:], b[b["pa"] < 1]))  # a filter leaves numbers that overlap, wrongly


def test_shared_values_link_columns_of_two_names(joined):
    ids = ORDER * 13 + 1000
    check(joined(A.assign(record=ids), B.assign(mrn=ids).iloc[ORDER].reset_index(drop=True)))


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        ({"well": WORDS, "animal": WORDS[::-1]}, {"well": WORDS, "animal": WORDS}, "two columns"),
        ({"rank": ORDER + 1}, {"place": ORDER[::-1] + 1}, "may be sample IDs"),
        ({"case": WORDS}, {"case": [f"{i}q" for i in range(N)]}, "may be sample IDs"),
        ({"case": WORDS}, {"case": [*WORDS[:0:-1], WORDS[1]]}, "may be sample IDs"),
        ({"case": WORDS}, {"case": [f"{w}_rna" for w in WORDS]}, "'R0x_rna' and 'R0x'.*loose"),
        (
            {"sample": ORDER + 1},
            {"sample": WORDS, "rank": range(1, N + 1)},
            "no sample ID|No chain",
        ),
        ({"id": WORDS}, {"id": WORDS[:3] + [f"{w}_2" for w in WORDS[3:]]}, "27 nearly match"),
    ],
)
def test_even_evidence_is_a_question(joined, ours, theirs, message):
    with pytest.raises(InputError, match=message):
        joined(A.assign(**ours), B.assign(**theirs)).require_linked_views()


def test_a_question_names_the_option_that_settles_it(make):
    a, b = A.assign(well=WORDS, animal=WORDS), B.assign(well=WORDS[::-1], animal=WORDS)
    files = [make.csv(f"{i}.csv", frame, index=False) for i, frame in enumerate((a, b))]
    with pytest.raises(InputError, match="id_column='well' or id_column='animal'"):
        load(*files)
    check(load(*files, id_column="animal"))
    check(load(a, b, id_column="animal"))


def test_row_numbers_do_not_win_because_one_table_lacks_the_ids():
    b = B.assign(mouse=ORDER + 100)[::-1].reset_index(drop=True)
    with pytest.raises(InputError, match="id_column='mouse'"):
        MultiViewData([A.assign(mouse=ORDER + 100), b, A.add_prefix("c")])


def test_frames_without_ids_take_named_labels_by_position():
    assert MultiViewData([A, B], labels=pd.Series(ORDER, WORDS)).labels.tolist() == list(ORDER)


def test_numbered_samples_in_a_header_beat_numbered_features(make):
    a, b = (frame.rename("{:04}".format).rename_axis("sample") for frame in (A, B))
    b = pd.concat([b.add_prefix(f"{i} ") for i in range(3)], axis=1)
    b.columns = [f"protein {j}" for j in range(6)]
    data = load(make.csv("a.csv", a), make.csv("b.csv", b.iloc[ORDER].T))
    np.testing.assert_array_equal(data.views[1], b)


def test_counts_are_not_taken_for_ids(joined):
    a, b = (pd.DataFrame(np.random.default_rng(s).integers(0, 400, (N, 300))) for s in (0, 1))
    data = joined(a.add_prefix("g"), b.add_prefix("g"))
    np.testing.assert_array_equal(np.hstack(data.views), np.hstack([a, b]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("TCGA-OR-A{}-01A-11R-A29S-07", "TCGA-OR-A{}-01A-21D-A29H-01"),
        ("TCGA-OR-A{}", "TCGA.OR.A{}.01A"),
        ("PT-{}", "LFQ intensity PT-{}"),
        ("/runs/m{}.sorted.bam", "m{}_S7_L001"),
    ],
)
def test_ids_with_a_prefix_or_an_ending_are_offered_then_matched(make, ours, theirs):
    a, b = (x.rename(lambda i, f=f: f.format(i * 7)) for x, f in ((A, ours), (B, theirs)))
    files = (
        make.csv("a.csv", a.T, index_label="gene"),
        make.csv("b.csv", b.iloc[ORDER].T, index_label="protein"),
    )
    with pytest.raises(InputError, match=r'nearly match.*match_ids="loose"') as refusal:
        load(*files)
    assert all(repr(form.format(0)) in str(refusal.value) for form in (ours, theirs))
    check(load(*files, match_ids="loose"))


def test_shared_genes_do_not_become_the_samples(make):
    def assay(name, ending, corner=""):
        frame = A.rename(lambda i: f"TCGA-OR-A{i:03}-01{ending}").T
        return make.csv(name, frame, index_label=corner)

    assert load(assay("a.csv", "", "sample"), assay("b.csv", "", "sample")).n_samples == N
    files = assay("a.csv", "-11R"), assay("b.csv", "-11D")
    with pytest.raises(InputError, match="nearly match"):
        load(*files)
    assert load(*files, match_ids="loose").sample_ids[1] == "TCGA-OR-A001-01"


def test_several_columns_a_sample_need_a_choice(make):
    b = B.set_axis(WORDS).T
    wide = pd.concat([(2 * b).add_prefix("Intensity "), b.add_prefix("LFQ intensity ")], axis=1)
    files = make.csv("a.csv", A.set_axis(WORDS)), make.csv("b.csv", wide, index_label="Protein IDs")
    with pytest.raises(InputError, match=r"id_column=\{'b': 'LFQ intensity \*'\}"):
        load(*files, match_ids="loose")
    check(load(*files, id_column={"b": "LFQ intensity *"}))


def test_annotation_is_no_sample_but_a_sample_of_one_table_is(make):
    a = A.set_axis(WORDS).T.assign(Score=0.5)
    a = keyed(a.reset_index(drop=True), Geneid=list(A), Chr="chr1", Start=range(5), Length=9)
    reading = read(make.csv("a.csv", a, index=False), make.csv("b.csv", B.set_axis(WORDS)[1:]))
    check(reading.data)
    assert list(reading.data.sample_ids) == WORDS
    assert "'Chr', 'Start', 'Length', 'Score'" in reading.summary()


def test_a_last_row_is_dropped_only_if_it_sums_up_the_others(make):
    a, b = (frame.set_axis([*WORDS[:-2], "SD", "Max"]) for frame in (A, B))
    assert load(make.csv("a.csv", a), make.csv("b.csv", b)).n_samples == N
    a = pd.concat([A.set_axis(WORDS), A.agg(["mean", "std", "max"]).round(2)])
    with pytest.warns(UserWarning, match="Skipped the row '(mean|std|max)'"):
        data = load(make.csv("a.csv", a), make.csv("b.csv", B.set_axis(WORDS)))
    assert list(data.sample_ids) == WORDS


def test_measurements_keep_their_place_whatever_their_name(joined):
    a = A.assign(index=ORDER % 7, target=ORDER * 3, outcome=ORDER // 2 * 2 + ORDER % 4)
    data = joined(keyed(a, sample=WORDS), keyed(B, sample=WORDS))
    assert (data.feature_names[0], data.labels) == (list(a), None)
    with pytest.warns(UserWarning, match=r"\(labels\): 'target'"):
        assert joined(A.assign(target=ORDER % 3), B).labels.tolist() == list(ORDER % 3)


def test_a_sheet_is_data_if_it_has_the_samples(make):
    legend = pd.DataFrame({"low": A.min(), "high": A.max()})
    sheets = {"rna": A.set_axis(WORDS), "Dictionary": legend, "Info": B.set_axis(WORDS)[::-1]}
    with pytest.warns(UserWarning, match="Skipped the sheet 'Dictionary'"):
        check(load(make.workbook(sheets)))


def test_covariates_follow_the_samples_and_keep_every_column(make):
    table = pd.DataFrame({"age": ORDER, "stage": ["I", "II", None] * 10, "who": WORDS, "class": 1})
    for source in table, make.csv("clinic.csv", table):
        found = read_covariates(source, [*WORDS[:0:-1], "stranger"])
        assert list(found) == ["age", "stage", "class"]
        np.testing.assert_array_equal(found["age"], [*ORDER[:0:-1], np.nan])
        assert found["stage"].isna().tolist()[:2] == [True, False]
    by_position = read_covariates(table[["stage", "age"]], list(map(str, range(N))))
    assert by_position["age"].tolist() == list(ORDER)
    with pytest.raises(InputError, match=r"'R0x'.*'a'"):
        read_covariates(table.set_index("who"), ["a", "b"])


def test_new_files_of_equal_widths_are_matched_by_name_or_refused(make):
    like = (["rna", "protein"], [None, None], [2, 2])

    def new(*names):
        files = (make.text(f"{name}.csv", f"{i}.5,1\n{i}.5,2\n") for i, name in enumerate(names))
        return read_new(*files, like=like).data

    assert [view[0, 0] for view in new("new_protein", "RNA").views] == [1.5, 0.5]
    with pytest.raises(InputError, match="which fitted view 'a' is"):
        new("a", "b")


def test_a_model_finds_its_views_by_name_or_columns():
    x, z = A.to_numpy(), -A.to_numpy()
    schema = Schema.of(MultiViewData([x, z], view_names=["rna", "protein"]))
    swapped = schema.conform(MultiViewData([z, x], view_names=["protein", "RNA"]))
    np.testing.assert_array_equal(swapped.views, [x, z])
    with pytest.raises(InputError, match="which fitted view"):
        schema.conform(MultiViewData([z, x], view_names=["first", "second"]))
    other = -A.add_prefix("p_")
    swapped = Schema.of(MultiViewData([A, other])).conform(MultiViewData([other, A]))
    np.testing.assert_array_equal(swapped.views, [x, z])


def test_an_output_that_cannot_be_written_raises_nothing(tmp_path, capsys):
    assert not deliver(lambda path: 1 / 0, tmp_path / "run.mvrun", ".mvrun")
    assert "Cannot write" in capsys.readouterr().err


def test_messages_name_the_flags_and_leave_quoted_text_alone():
    message = (
        """'drop=x' and "it's header=True": use drop=, header=False or id_column={'a b': 'c'}."""
    )
    expected = (
        """'drop=x' and "it's header=True": use --drop, --no-header or --id-column 'a b=c'."""
    )
    assert reword(message, as_flags) == expected
