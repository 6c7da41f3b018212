"""Each loss does its own work in a fit: a test here fails if that one loss is taken out."""

from collections import deque

import numpy as np
import pytest

from mvcore import CPSPAN, hide_views
from mvcore.cpspan import losses
from mvcore.data.catalogue import make_mixture

DATA = hide_views(make_mixture(200, 3, (8, 8), separation=6, random_state=0), 0.3, random_state=0)


def last_frame(make, **options):
    return deque(make(3, random_state=0, **options).iter_fit(DATA), maxlen=1)[0]


def test_reconstruction_keeps_the_features():
    trained, untrained = (
        last_frame(CPSPAN.plain, alpha=0, beta=0, pretrain_epochs=n, align_epochs=0) for n in (9, 0)
    )
    assert trained.losses.reconstruction < untrained.losses.reconstruction / 2


@pytest.mark.parametrize("sample_loss", losses.SAMPLE_LOSSES)
def test_alpha_alone_turns_the_views_of_a_sample_toward_each_other(sample_loss):
    aligned, apart = (
        last_frame(CPSPAN.plain, alpha=alpha, beta=0, sample_loss=sample_loss) for alpha in (1, 0)
    )
    assert aligned.angle < 0.7 * apart.angle


def test_eq_12_alone_closes_the_gap():
    aligned, apart = (last_frame(CPSPAN.plain, alpha=0, beta=beta) for beta in (3, 0))
    assert aligned.losses.pull == 0
    assert aligned.gap < 0.7 * apart.gap


def test_beta_acts_however_short_the_alignment():
    gaps = {last_frame(CPSPAN.plain, beta=beta, align_epochs=2).gap for beta in (0, 3)}
    assert len(gaps) == 2


def test_the_pull_alone_gathers_each_starting_group(monkeypatch):
    monkeypatch.setattr(losses, "prototype_loss", lambda centres, _: 0 * centres.sum())
    pulled, left = (last_frame(CPSPAN, alpha=0, beta=beta) for beta in (1, 0))
    assert pulled.losses.pull < left.losses.pull / 4
    assert np.mean(pulled.labels == pulled.groups) > 0.98
