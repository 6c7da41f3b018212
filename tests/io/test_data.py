"""MultiViewData from arrays and from pandas objects."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mvcore import InputError, MultiViewData


def test_frames_are_joined_by_index(study):
    study.check(MultiViewData([study.rna, study.protein], labels=study.labels[::-1]))


def test_frames_are_joined_by_an_id_column(study):
    frames = [study.rna.reset_index(), study.protein.reset_index()]
    study.check(MultiViewData(frames, labels=study.labels[::-1].reset_index()))


def test_a_label_column_is_not_a_feature(study):
    with pytest.warns(UserWarning, match="'subtype'"):
        study.check(MultiViewData([study.rna.join(study.labels), study.protein]))


def test_a_filtered_frame_follows_its_row_numbers():
    whole = pd.DataFrame({"u": [1.0, 2, 3]})
    data = MultiViewData([whole, (10 * whole).iloc[[2, 0]]], labels=pd.Series(list("abc")))
    np.testing.assert_array_equal(data.views[1].ravel(), [10, np.nan, 30])
    assert data.labels.tolist() == list("abc")


def test_frames_without_ids_match_by_position():
    x = np.arange(6.0).reshape(3, 2)
    data = MultiViewData([pd.DataFrame(x), sparse.csr_array(x)], labels=[1, 2, 1])
    np.testing.assert_array_equal(data.views[0], x)
    assert data.feature_names == [None, None]
    with pytest.raises(InputError, match="'view_1' has 2"):
        MultiViewData([pd.DataFrame(x), pd.DataFrame(x[:2])])


def test_an_array_follows_frames_only_if_they_have_one_order(study):
    data = MultiViewData([study.rna, np.ones((12, 2))], labels=np.arange(12))
    assert list(data.sample_ids) == list(study.rna.index)
    with pytest.raises(InputError, match="'view_2' has no sample IDs"):
        MultiViewData([study.rna, study.rna[::-1], np.ones((12, 2))])


def test_categories_become_indicators():
    frame = pd.DataFrame(
        {
            "age": pd.array([30, None, 50], dtype="Int64"),
            "site": ["north", None, "south"],
            "dose": pd.Categorical([5, 10, 5]),
            "smokes": [True, False, True],
        }
    )
    data = MultiViewData([frame, np.ones((3, 1))])
    assert dict(
        zip(data.feature_names[0], np.nan_to_num(data.views[0], nan=-1).T.tolist(), strict=True)
    ) == {
        "age": [30, -1, 50],
        "smokes": [1, 0, 1],
        "site=north": [1, -1, 0],
        "site=south": [0, -1, 1],
        "dose=10": [0, 1, 0],
        "dose=5": [1, 0, 1],
    }


def test_frames_that_cannot_be_joined(study):
    with pytest.raises(InputError, match="Duplicate sample IDs in 'view_1': '0040'"):
        MultiViewData([study.rna, study.rna.iloc[[0, 0]]])
    with pytest.raises(InputError, match="no sample ID in common"):
        MultiViewData([study.rna, study.rna], labels=study.labels.rename(lambda i: f"x{i}"))


def test_missing_rows_are_erased_and_zero_rows_are_data():
    x = np.array([[0.0, 0], [1, 2], [np.nan, np.nan]])
    data = MultiViewData([x, sparse.csr_array(np.eye(3))], observed=[[1, 1], [1, 0], [1, 1]])
    assert data.observed.tolist() == [[True, True], [True, False], [False, True]]
    assert data.views[0] is x
    assert data.views[1].nnz == 2
