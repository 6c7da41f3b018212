import numpy as np
import pytest
from sklearn import metrics as reference

from mvcore.numerics.scores import confusion, label_scores, match_clusters, separation_scores


def test_scores_of_a_worked_example():
    scores = label_scores(np.array(list("aaaabb")), np.array([1, 1, 1, 0, 0, 0]))
    assert scores["acc"] == scores["purity"] == pytest.approx(5 / 6)
    # F1 is 6/7 for the four of class a and 4/5 for the two of class b.
    assert scores["f_measure"] == pytest.approx(4 / 6 * 6 / 7 + 2 / 6 * 4 / 5)


@pytest.mark.parametrize("seed", range(10))
def test_scores_agree_with_scikit_learn_in_any_order_and_numbering(seed):
    rng = np.random.default_rng(seed)
    labels, clusters = rng.integers(rng.integers(1, 6, (2, 1)), size=(2, 30))
    scores = label_scores(labels, clusters)
    assert scores["nmi"] == pytest.approx(reference.normalized_mutual_info_score(labels, clusters))
    assert scores["ari"] == pytest.approx(reference.adjusted_rand_score(labels, clusters))
    order = rng.permutation(30)
    assert label_scores(labels[order], rng.permutation(6)[clusters[order]]) == pytest.approx(scores)


def test_unknown_labels_are_left_out():
    labels = np.array(["x", None, "y", np.nan], dtype=object)
    assert label_scores(labels, np.array([0, 0, 1, 0]))["acc"] == 1
    assert label_scores(np.array([np.nan, np.nan]), np.array([0, 1])) == {}


def test_separation_scores_agree_with_scikit_learn_and_are_nan_for_one_cluster():
    rng = np.random.default_rng(0)
    clusters = np.append(2 * rng.integers(3, size=200), 9)  # gaps in the numbers, and a singleton
    points = rng.normal(size=(201, 3)) + clusters[:, None]
    for name, value in separation_scores(points, clusters).items():
        assert value == pytest.approx(getattr(reference, f"{name}_score")(points, clusters))
    assert np.isnan(list(separation_scores(points, 0 * clusters).values())).all()


def test_matched_clusters_lie_on_the_diagonal():
    labels, clusters = np.array([0, 0, 1, 1, 2]), np.array([2, 2, 0, 0, 1])
    assert np.diag(confusion(labels, clusters)).tolist() == [2, 2, 1]
    assert match_clusters(labels, clusters).tolist() == labels.tolist()
