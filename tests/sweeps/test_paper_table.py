import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from mvcore import InputError, load_sample
from mvcore.runs import tables
from mvcore.spec import RunSpec
from mvcore.sweeps import Cell, CellResult, as_table, paper_table
from mvcore.sweeps.datasets import Dataset
from mvcore.sweeps.reproduction import Reproduction
from mvcore.sweeps.typesetting import typeset

OURS, THEIRS = [0.9, 0.7, 0.8], [0.86, 0.67, 0.75]


def table_of(scores, name="mine"):
    """From {(is it the rival, settings): a score a seed}."""
    results = {
        Cell(RunSpec(k=3, seed=seed, **dict(settings)), name if rival else None): CellResult(
            {"acc": x}
        )
        for (rival, *settings), values in scores.items()
        for seed, x in enumerate(values)
    }
    return as_table(results, results)


def test_differences_are_paired_by_mask():
    table = table_of({(False,): OURS, (True,): THEIRS}).sample(frac=1, random_state=0)
    numbers = pd.read_csv(io.StringIO(paper_table(table, format="csv", reference="cpspan")))
    row, expected = numbers.set_index("method").loc["mine"], ttest_rel(THEIRS, OURS)
    assert row["p"] == pytest.approx(expected.pvalue)
    assert row["difference"] + row["margin_95"] == pytest.approx(
        expected.confidence_interval().high
    )
    text = paper_table(pd.read_csv(io.BytesIO(tables.to_csv(table))), reference="cpspan")
    assert "| CPSPAN | **0.800 ± 0.100** |" in text
    assert "| mine | −0.040 ± 0.025, p = 0.020 |" in text


def test_a_method_that_ran_only_on_the_easy_mask_is_not_the_best():
    text = paper_table(table_of({(False,): OURS, (True,): [0.86, np.nan, np.nan]}))
    assert "| mine | 0.860 (1 of 3) |" in text and "| mine | −0.040 (1 of 3) |" in text


def test_settings_name_rows_and_problems_name_columns():
    pairs = [(recipe, rate) for recipe in ("tuned", "plain") for rate in (0.1, 0.5)]
    text = paper_table(
        table_of({(False, ("recipe", a), ("missing_rate", b)): OURS for a, b in pairs})
    )
    assert "| Method | missing rate 0.1 | missing rate 0.5 |" in text
    assert "| CPSPAN (plain) | **0.800" in text and "| CPSPAN (tuned) | **0.800" in text


def test_names_stay_text():
    table = table_of({(False,): OURS, (True,): THEIRS}, r"=a_b & 5% | \input{x}")
    assert r"=a\_b \& 5\% $|$ \textbackslash{}input\{x\} &" in paper_table(table, format="latex")
    assert r"| =a_b & 5% \| \\input{x} |" in paper_table(table)
    assert ",'=a_b" in paper_table(table, format="csv")
    for wrong in ({"score": "nmi"}, {"format": "pdf"}, {"reference": "nobody"}):
        with pytest.raises(InputError, match=next(iter(wrong.values()))):
            paper_table(table, **wrong)


def test_printed_figures_stand_beside_the_data_that_they_are_for(data):
    datasets = {"hw": Dataset(load_sample("handwritten")), "other": Dataset(data)}
    reproduction = Reproduction.of(datasets, 1, "plain")
    results = {
        cell: CellResult(dict.fromkeys(("acc", "nmi"), 1 - cell.spec.missing_rate))
        for cell in reproduction.plan.cells
    }
    known, other = typeset(list(reproduction.tables(results)), "markdown").split("other: ", 1)
    assert "| CPSPAN | 0.900 | 0.700 | 0.500 | 0.300 |\n| CPSPAN, printed | 0.934 | 0.940" in known
    assert "| Bandit, printed | 0.944 | 0.975 |" in known and "printed" not in other
