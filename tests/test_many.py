import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone

from singleindex import (
    ForwardScreen,
    MultiIndexRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    fit_many,
)


def responses(count=20):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 200))
    return X, X[:, :count] * (np.arange(count) % 2) + X[:, 30:31] ** 2 * (
        np.arange(count) % 3 == 0
    ) + 0.5 * rng.normal(size=(150, count))


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_the_fits_are_those_of_a_loop(n_jobs):
    X, Y = responses()
    # Whether this cell is a code depends on the response. One response is a series, and one has
    # gaps.
    X[4, 1], Y[4, 3] = 80, 60
    Y[:, 4] = Y[:, 4].cumsum()
    Y[:9, 5] = np.nan
    for model, y in zip(fit_many(SingleIndexRegressor(), X, Y, n_jobs=n_jobs), Y.T, strict=True):
        assert model.to_json() == SingleIndexRegressor().fit(X, y, ~np.isnan(y)).to_json()


@pytest.mark.parametrize(
    "estimator", [SingleIndexRegressorCV(2), MultiIndexRegressor(), ForwardScreen()]
)
def test_other_estimators_with_covariates(estimator):
    X, Y = responses(3)
    found = fit_many(estimator, pd.DataFrame(X[:, :-1]), pd.DataFrame(Y), covariates=X[:, -1])
    for model, y in zip(found, Y.T, strict=True):
        alone, name = clone(estimator).fit(X[:, :-1], y, covariates=X[:, -1]), "pvalues_"
        name = name if hasattr(alone, name) else "coef_"
        assert_array_equal(getattr(model, name), getattr(alone, name))


def test_kinship_and_dask():
    X, Y = responses(3)
    import dask.array as da

    for matrix, given in (X, {"kinship": "columns"}), (da.from_array(X, (-1, 70)), {}):
        for model, y in zip(fit_many(SingleIndexRegressor(), matrix, Y, **given), Y.T, strict=True):
            assert_allclose(model.coef_, SingleIndexRegressor().fit(X, y, **given).coef_)


def test_an_error_names_its_response_and_ends_every_thread():
    X, Y = responses()
    before = threading.active_count()
    with pytest.raises(ValueError, match="column 'b' of Y"):
        fit_many(SingleIndexRegressor(), X, pd.DataFrame({"a": Y[:, 0], "b": np.inf}))
    with pytest.raises(ValueError, match="of Y: max_features"):
        fit_many(SingleIndexRegressor(max_features=1, include=[0, 1]), X, Y)
    assert threading.active_count() == before


@pytest.mark.parametrize("stored", ["numbers", "calls", "sparse"])
@pytest.mark.parametrize("degree", [1, "auto"])
def test_a_columns_pvalue_is_that_of_its_score_test(stored, degree):
    rng = np.random.default_rng(0)
    w = rng.normal(size=(500, 2))
    X = {
        "numbers": rng.uniform(size=(500, 60)) + w[:, :1] / 9,
        "calls": rng.binomial(2, 0.25 + 0.3 * (w[:, :1] > 0), (500, 60)),
        "sparse": rng.uniform(1, 2, (500, 60)) * (rng.random((500, 60)) < 0.06),
    }[stored]
    X[:, 5], X[:, 6] = 0, X[:, 6] > np.median(X[:, 6])
    y = w[:, 0] + 0.1 * stats.zscore(X[:, 0]) + rng.normal(size=500)
    screen = ForwardScreen(degree=degree, response="raw")
    screen.fit(sparse.csc_matrix(X) if stored == "sparse" else X, y, covariates=w)
    null, expected = sm.OLS(y, sm.add_constant(w)).fit(), np.ones(60)
    for j in np.r_[:5, 6:60]:
        terms = np.vander(X[:, j], 2 if degree == 1 or j == 6 else 3)
        gain = null.ssr - sm.OLS(y, np.c_[w, terms]).fit().ssr
        expected[j] = stats.chi2.sf(gain / null.scale, terms.shape[1] - 1)
    assert_allclose(screen.pvalues_, expected, rtol=0.03)
    assert "λ" in screen.plot_qq().get_title()


@pytest.mark.parametrize("case", ["rare", "clusters"])
def test_pvalues_of_noise_are_not_too_small(case):
    rng = np.random.default_rng(0)
    X, y, groups = rng.binomial(2, 0.01, (400, 20_000)), 1.0 * (rng.random(400) < 0.05), None
    if case == "clusters":
        groups = np.arange(400) // 5
        X, y = rng.normal(size=(80, 3000))[groups], rng.normal(size=80)[groups] + y
    pvalues = ForwardScreen().fit(X, y, groups=groups).pvalues_
    assert np.mean(pvalues < 0.05) < 0.07
    assert pvalues.min() > 0.01 / len(pvalues)


@pytest.mark.parametrize("options", [{}, {"degree": 1, "response": "raw"}])
def test_a_column_that_moves_only_the_variance_is_not_significant(options):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(150):
        X = 1.0 * (rng.random((1000, 2)) < 0.1)
        y = rng.standard_normal(1000) * (1 + 2 * X[:, 0])
        pvalues.append(ForwardScreen(**options).fit(X, y).pvalues_[0])
    assert np.mean(np.array(pvalues) < 0.05) < 0.1


def test_responses_that_are_absent_or_nullable():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 5))
    Y = pd.DataFrame({"case": pd.array(X[:, 1] + rng.logistic(size=200) / 2 > 0, "boolean")})
    Y.loc[:9, "case"] = pd.NA
    assert fit_many(SingleIndexClassifier(), X, Y)[0].support_.tolist() == [1]
    with pytest.raises(ValueError, match=r"'none' of Y.*every value is missing"):
        fit_many(SingleIndexRegressor(), X, Y.assign(none=np.nan))
