import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from singleindex import (
    ForwardScreen,
    HermiteSieveRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
    split_pvalues,
)


def two_populations(seed, rows=300):
    rng = np.random.default_rng(seed)
    second = np.arange(rows) % 2
    X = 1.0 * rng.binomial(2, rng.uniform(0.1, 0.9, (2, 400))[second])
    return X, 1.5 * second + rng.normal(size=rows)


@pytest.mark.parametrize("kind", [SingleIndexRegressor, SingleIndexClassifier, ForwardScreen])
def test_a_shift_between_populations_is_no_marker(kind):
    hits = np.zeros(2)
    for seed in range(6):
        X, y = two_populations(seed)
        y = y > 0.75 if kind is SingleIndexClassifier else y
        hits += [kind().fit(X, y, kinship=own).support_.size > 0 for own in (None, "columns")]
    assert hits[0] == 6
    assert hits[1] <= 1


def test_a_marker_is_found_and_the_matrix_gives_what_the_columns_do():
    X, y = two_populations(0)
    y += X[:, 7]
    model = SingleIndexRegressor().fit(X, y, kinship="columns")
    given = SingleIndexRegressor().fit(X, y, kinship=3 * stats.zscore(X) @ stats.zscore(X).T)
    assert_array_equal(model.support_, [7])
    assert_allclose(model.conf_int(kind="effect"), given.conf_int(kind="effect"), atol=1e-4)
    assert "mixed model" in str(from_json(model.to_json()).summary())
    assert np.flatnonzero(
        split_pvalues(model, X, y, kinship="columns", n_splits=3).pvalues < 0.05
    ) == [7]


def test_families_give_the_estimates_of_a_random_intercept_model():
    rng = np.random.default_rng(0)
    family = np.arange(600) // 4
    X = rng.normal(size=(600, 2)) + rng.normal(size=(150, 2))[family]
    y = 0.1 * X[:, 0] + 1.5 * rng.normal(size=150)[family] + rng.normal(size=600)
    model = SingleIndexRegressor(1, include=[0, 1]).fit(X, y, kinship=family == family[:, None])
    mixed = sm.MixedLM(y, sm.add_constant(X), family).fit()
    assert_allclose(model.marginal_effects_, mixed.params[1:3], atol=2e-3)
    assert_allclose(model.marginal_stderr_, mixed.bse[1:3], rtol=0.1)


def test_errors_for_labels_allow_for_families():
    rng = np.random.default_rng(0)
    family = np.arange(800) // 8
    X = rng.normal(size=(100, 1))[family]
    y = 0.5 * X[:, 0] + 2 * rng.normal(size=100)[family] + rng.logistic(size=800) > 0
    related, clustered, plain = (
        SingleIndexClassifier(1, include=[0], cov_type="robust").fit(X, y, **given).marginal_stderr_
        for given in ({"kinship": family == family[:, None]}, {"groups": family}, {})
    )
    assert_allclose(related, clustered, rtol=0.2)
    assert related > 1.5 * plain


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (SingleIndexRegressor, {"kinship": np.eye(3)}, "one row and one column"),
        (SingleIndexRegressor, {"kinship": "markers"}, "must be 'columns'"),
        (SingleIndexRegressor, {"kinship": np.tri(300)}, "symmetric"),
        (SingleIndexRegressor, {"kinship": np.full((300, 300), np.nan)}, "NaN"),
        (
            SingleIndexRegressor,
            {"kinship": np.abs(np.subtract.outer(range(300), range(300)))},
            "distances",
        ),
        (
            SingleIndexRegressor,
            {"kinship": "columns", "groups": np.arange(300)},
            "leave out groups",
        ),
        (SingleIndexRegressorCV, {"kinship": "columns"}, "does not go with cv"),
        (HermiteSieveRegressor, {"kinship": "columns"}, "takes no covariates or kinship"),
    ],
)
def test_what_kinship_refuses(kind, given, message):
    with pytest.raises(ValueError, match=message):
        kind().fit(*two_populations(0), **given)


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(ValueError, match="at most 15,000"):
        SingleIndexRegressor().fit(np.eye(15_001, 2), np.arange(15_001), kinship="columns")
