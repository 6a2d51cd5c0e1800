import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

from singleindex import SingleIndexClassifier, SingleIndexRegressor, from_json


def sees_series(model):
    return any("time series" in note for note in model.summary().notes)


def test_a_series_is_treated_as_if_declared_and_says_so():
    values = signal.lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=(300, 21)), axis=0)
    X, y = values[:, 1:], values[:, 0] + values[:, 1]
    found, declared = (SingleIndexRegressor(cov_type=c).fit(X, y) for c in ("auto", "hac"))
    assert_array_equal(found.conf_int(kind="effect"), declared.conf_int(kind="effect"))
    assert sees_series(from_json(found.to_json()))
    assert not sees_series(declared)
    assert "robust" in str(SingleIndexRegressor(cov_type="robust").fit(X, y).summary())


@pytest.mark.parametrize("keys", ["y", "-y", "category", "category y", "x", "category x"])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_sorted_table_gives_what_the_shuffled_one_does(keys, rounded):
    for rng in map(np.random.default_rng, range(6)):
        category = rng.integers(6, size=400)
        X = np.c_[np.eye(6)[category][:, 1:], rng.normal(size=(400, 25))]
        y = X[:, 7] - X[:, 8] + 2 * X[:, 1] + rng.normal(size=400)
        y = y.round() if rounded else y
        columns = {"y": y, "-y": -y, "category": category, "x": X[:, 7]}
        order = np.lexsort([columns[key] for key in reversed(keys.split())])
        shuffled, ordered = (SingleIndexRegressor().fit(X[k], y[k]) for k in (slice(None), order))
        assert not sees_series(ordered)
        assert_array_equal(ordered.support_, shuffled.support_)
        assert_allclose(ordered.marginal_stderr_, shuffled.marginal_stderr_, rtol=1e-3)


def test_a_nearly_sorted_table_is_not_a_series():
    for rng in map(np.random.default_rng, range(10)):
        X = rng.normal(size=(200, 6))
        y = X[:, 0] + rng.normal(size=200)
        order = np.r_[np.argsort(y[:190]), 190:200]
        assert not sees_series(SingleIndexRegressor().fit(X[order], y[order]))


def test_related_lines_are_not_a_series(real_data):
    assert not sees_series(SingleIndexRegressor().fit(*real_data("wheat")))


def test_real_series_in_levels_do_not_explain_a_random_walk(data_file):
    X = pd.read_csv(data_file("fred_md")).select_dtypes("number").dropna(axis=1)
    walks = np.random.default_rng(0).normal(size=(10, len(X))).cumsum(axis=1)
    models = [SingleIndexRegressor().fit(X, walk) for walk in walks]
    assert all(map(sees_series, models))
    assert sum(model.support_.size > 0 for model in models) <= 1


def test_labels_in_runs_are_a_series_only_if_the_rows_within_the_runs_are():
    rng = np.random.default_rng(0)
    labels = np.repeat(rng.integers(2, size=30), 10)
    noise = rng.normal(size=(300, 8))
    grouped = SingleIndexClassifier().fit(noise + np.eye(8)[0] * 2 * labels[:, None], labels)
    assert not sees_series(grouped)
    assert_array_equal(grouped.support_, [0])
    assert sees_series(SingleIndexClassifier().fit(noise.cumsum(axis=0), labels))
