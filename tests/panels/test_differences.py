import copy
import dataclasses

import numpy as np

from mvcore.data.catalogue import make_mixture
from mvcore.runs.differences import differing_settings, moved_table, moves


def relabelled(run, labels):
    model = copy.copy(run.model)
    model.labels_ = labels
    return dataclasses.replace(run, model=model)


def test_renumbering_is_no_change_and_a_move_is_one(run):
    labels = (run.model.labels_ + 1) % 3
    assert not moves(run, relabelled(run, labels)).changed.any()
    labels[[4, 9]] = (labels[[4, 9]] + 1) % 3
    other = relabelled(run, labels)
    table = moved_table(run, other, moves(run, other))
    assert table["sample_id"].tolist() == run.samples.sample_ids[[4, 9]].tolist()
    assert table["cluster_a"].tolist() == run.model.labels_[[4, 9]].tolist()
    assert table["cluster_b"].tolist() == ((run.model.labels_[[4, 9]] + 1) % 3).tolist()


def test_samples_are_followed_by_id_in_any_order(fit, marked_up):
    whole = fit(marked_up, missing_rate=0.0)
    found = moves(whole, fit(marked_up.subset(np.arange(59, 9, -1)), missing_rate=0.0))
    assert found.rows[0].tolist() == list(range(10, 60))
    assert found.rows[1].tolist() == list(range(49, -1, -1))
    assert not found.changed.any()


def test_row_numbers_do_not_link_different_data(fit, run):
    first, second = (fit(make_mixture(n, 3, random_state=n)) for n in (30, 40))
    assert moves(first, second) is None
    assert moves(first, run) is None


def test_only_settings_that_really_differ_are_listed(fit, marked_up, run):
    other = fit(marked_up, alpha=run.model.alpha, beta=7.0, k=4)
    assert differing_settings(run, other) == {"k": (3, 4), "beta": (run.model.beta, 7.0)}
