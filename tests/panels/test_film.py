"""The film's stages, words, readings and formula say what the run did."""

import dataclasses
import math
from pathlib import Path

import pytest

from mvcore import runs
from mvcore.errors import InputError
from mvcore.layout.stages import FILM_STAGES, Storyboard
from mvcore.spec import RunSpec
from mvui.figures import stills
from mvui.figures.narration import caption, formula
from mvui.figures.training import losses_in_use

TUNED = tuple(stage for stage in FILM_STAGES if stage != "approach")


def slides_of(run, full, method="pca"):
    board = Storyboard(method, run.model, 0, run.samples.observed, full)
    for step in run.steps:
        board.add(step.frame, step.full_prototypes)
    return board.slides


def stages_of(run, full, method="pca"):
    return tuple(dict.fromkeys(slide.stage for slide in slides_of(run, full, method)))


def words(figure):
    return " ".join(note.text for note in figure.layout.annotations)


@pytest.mark.parametrize("method", ["tsne", "umap", "pca"])
def test_the_tuned_recipe_has_every_stage_in_every_projection(run, marked_up, method):
    assert stages_of(run, marked_up, method) == TUNED


def test_a_stage_is_left_out_when_it_did_not_happen(fit, marked_up):
    plain = fit(marked_up, recipe="plain", align_epochs=7)
    assert stages_of(plain, marked_up) == tuple(stage for stage in FILM_STAGES if stage != "group")
    assert stages_of(fit(marked_up, missing_rate=0.0), marked_up) == TUNED[3:]
    with pytest.raises(InputError, match="no stage 'group'"):
        stills.prototypes(plain, "group", "pca", marked_up)


def test_every_stage_has_a_still(run, marked_up):
    titles = {stills.prototypes(run, stage, "pca", marked_up).layout.title.text for stage in TUNED}
    assert len(titles) == len(TUNED)
    assert "shift" in words(stills.shift(marked_up, run.data, 3))
    assert len(stills.matching(run).data[1].x) == run.k


def test_at_the_end_each_dot_has_the_colour_of_its_samples_cluster(fit):
    run = fit(sample="blobs", k=6, alpha=0.0, beta=0.0)
    dots = stills.prototypes(run, "cluster", "pca").data[0]
    assert list(dots.marker.color) == run.model.labels_[list(dots.customdata)].tolist()


def test_without_alpha_and_beta_nothing_is_called_aligned(fit):
    run = fit(sample="blobs", k=6, alpha=0.0, beta=0.0)
    said = {s.stage: caption(s, run.steps, run.samples, run.model) for s in slides_of(run, None)}
    assert "nothing aligns" in said["align"] and "poorly aligned" in said["cluster"]


@pytest.mark.parametrize(
    ("settings", "terms"),
    [
        ({}, ["reconstruction", "sample", "prototype", "pull"]),
        ({"recipe": "plain"}, ["reconstruction", "sample", "prototype"]),
        ({"beta": 0}, ["reconstruction", "sample"]),
        ({"recipe": "paper", "alpha": 0}, ["reconstruction", "prototype"]),
        ({"align_epochs": 0}, ["reconstruction"]),
    ],
)
def test_the_formula_names_exactly_the_losses_in_use(settings, terms):
    model = runs.recipe_in_use(RunSpec(**settings))
    latex = formula(model)
    assert list(losses_in_use(model)) == terms
    assert latex.count("underbrace") == len(terms) and ("pull" in latex) == ("pull" in terms)
    assert (r"\big)^2" in latex) == ("sample" in terms)


def test_the_readings_are_the_runs_scores_and_the_pull_has_its_own_curve(run):
    figure = stills.readings(run)
    before, after = (run.scores[name] for name in ("shift_before", "shift_after"))
    assert f"{before:.1%} → <b>{after:.1%}</b>" in words(figure)
    assert figure.layout.shapes[-1].y0 == run.scores["groups_acc"]
    assert list(stills.losses(run).data[3].y) == [frame.losses.pull for frame in run.frames]


@pytest.mark.parametrize(
    ("aligned", "imputed", "verdict"),
    [(0.3, 0.3, "alignment made"), (0.1, 0.3, "imputation made"), (0.3, 0.105, "about the same")],
)
def test_a_shift_that_grew_is_called_worse(run, aligned, imputed, verdict):
    shifts = {"pretrain": 0.1, "align": aligned, "done": imputed}
    steps = [dataclasses.replace(step, shift=shifts[step.frame.stage]) for step in run.steps]
    assert verdict in words(stills.readings(dataclasses.replace(run, steps=steps)))


def test_a_version_1_run_replays_without_the_readings_that_it_lacks():
    run = runs.load_run(Path(__file__).parents[1] / "runs" / "saved" / "version_1.mvrun")
    assert stages_of(run, None) == TUNED[4:]
    said = words(stills.readings(run))
    assert said.count("not recorded") == 2 and "starting groups" not in said
    assert "alignment + pull" in words(stills.losses(run))
    assert all(map(math.isnan, stills.losses(run).data[3].y))
