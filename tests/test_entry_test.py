"""The entry test's tail, and selection on data that an average noise model gets wrong."""

import numpy as np
import pytest
from scipy import signal, special, stats

from singleindex import (
    ForwardScreen,
    MultiIndexRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
)
from singleindex._native import core


def share(trial, seeds):
    return np.mean([trial(np.random.default_rng([12, seed])) for seed in range(seeds)])


def support(X, y, **given):
    return set(SingleIndexRegressor().fit(X, y, **given).support_)


def one_sided(a, b):
    return special.chdtrc(1, core.permutation_statistic(a, b)) / 2


@pytest.mark.parametrize(
    ("n", "carriers", "cases", "both"), [(1000, 10, 50, 6), (400, 100, 8, 7), (60, 30, 30, 25)]
)
def test_two_indicators_give_fishers_exact_test(n, carriers, cases, both):
    a, b = np.arange(n) < carriers, np.roll(np.arange(n) < cases, carriers - both)
    exact = stats.hypergeom.sf(both - 1, n, carriers, cases)
    assert one_sided(a, b) == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson"])
def test_the_tail_matches_random_permutations(draw):
    rng = np.random.default_rng(0)
    a, b = rng.lognormal(size=80), 1.0 * getattr(rng, draw)(size=80)
    shuffled = rng.permuted(np.tile(b, (100_000, 1)), axis=1)
    order = np.argsort(shuffled @ a)
    for rank in (100, 1000):
        assert one_sided(a, shuffled[order[-rank]]) == pytest.approx(rank / 1e5, rel=0.35)
        assert one_sided(a, shuffled[order[rank]]) == pytest.approx(rank / 1e5, rel=0.35)


NOISES = {
    "t2": lambda rng: rng.standard_t(2, 120),
    "log-normal": lambda rng: rng.lognormal(size=120),
    "mostly zero": lambda rng: rng.exponential(size=120) * (rng.random(120) < 0.1),
    "four cases": lambda rng: rng.permutation(120) < 4,
}
COLUMNS = {
    "normal": lambda rng: rng.normal(size=(120, 90)),
    "Pareto": lambda rng: rng.pareto(1.5, (120, 90)),
    "rare": lambda rng: rng.random((120, 90)) < 0.04,
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("columns", COLUMNS)
def test_pure_noise_selects_nothing(noise, columns):
    assert share(lambda rng: not support(COLUMNS[columns](rng), NOISES[noise](rng)), 50) >= 0.9


def test_a_mostly_zero_response():
    def trial(rng):
        X = rng.normal(size=(8000, 15))
        y = rng.gamma(5, np.exp(0.6 * (X[:, 3] - X[:, 8]))) * (rng.random(8000) < 0.08)
        return support(X, y) == {3, 8}

    assert share(trial, 8) > 0.8


def test_a_rare_class():
    def trial(rng):
        X = rng.normal(size=(1500, 200))
        y = rng.logistic(size=1500) < 1.3 * X[:, 7] - 4
        return list(SingleIndexClassifier().fit(X, y).support_) == [7]

    assert share(trial, 8) > 0.8


def test_rare_carriers_with_uncertain_calls_keep_their_rows():
    def trial(rng):
        calls = rng.binomial(2, 0.25, (1200, 150)).astype(float)
        calls[:, 9] = rng.permutation(1200) < 8
        X = abs(calls - rng.exponential(0.01, calls.shape))
        model = SingleIndexRegressor().fit(X, 3 * calls[:, 9] + rng.normal(size=1200))
        return list(model.support_) == [9] and not model.wild_cells_

    assert share(trial, 8) > 0.8


def test_heavy_tails_are_data():
    def trial(rng):
        X = rng.pareto(1.3, (500, 100))
        mean = (X[:, :3] / X[:, :3].std(axis=0)).sum(axis=1)
        model = SingleIndexRegressor().fit(X, mean + 0.7 * rng.normal(size=500))
        return list(model.support_) == [0, 1, 2] and not model.wild_cells_

    assert share(trial, 20) >= 0.85


def test_a_column_that_moves_only_the_spread_stays_out():
    def trial(rng):
        X = rng.normal(size=(2000, 40))
        return support(X, X[:, 0] + np.exp(X[:, 1] / 2) * (rng.exponential(size=2000) - 1)) == {0}

    assert share(trial, 20) >= 0.85


def test_a_variable_beside_included_indicators():
    def trial(rng):
        level = rng.integers(5, size=400)
        X = np.c_[np.eye(5)[level][:, 1:], rng.normal(size=(400, 12))]
        y = X[:, 6] + 2 * rng.normal(size=5)[level] + 0.5 * rng.normal(size=400)
        return 6 in SingleIndexRegressor(include=range(4)).fit(X, y).support_

    assert share(trial, 30) == 1


def test_clusters_judge_each_column_by_its_own_score():
    """Columns from 20 on describe the cluster, and only one of them matters."""

    def trial(rng):
        group, X = np.arange(1200) % 40, rng.normal(size=(1200, 60))
        X[:, 20:] = rng.normal(size=(40, 40))[group]
        y = 0.3 * X[:, 2] + 1.5 * X[:, 30] + rng.normal(size=40)[group] + rng.normal(size=1200)
        return support(X, y, groups=group) == {2, 30}

    assert share(trial, 12) > 0.8


@pytest.mark.parametrize("kind", [SingleIndexRegressor, MultiIndexRegressor])
@pytest.mark.parametrize("columns", [20, 200])
def test_a_slope_that_lies_only_between_clusters(kind, columns):
    def trial(rng):
        groups, traits = np.arange(800) // 4, rng.normal(size=(200, columns))
        X = traits[groups] + 0.6 * rng.normal(size=(800, columns))
        y = (traits[:, 0] + rng.normal(size=200))[groups] + X[:, 1] + 0.3 * rng.normal(size=800)
        return list(kind().fit(X, y, groups=groups).support_) == [0, 1]

    assert share(trial, 10) >= 0.8


@pytest.mark.parametrize("persistence", [0.7, 1])
def test_unrelated_series_select_nothing(persistence):
    def trial(rng):
        series = signal.lfilter([1], [1, -persistence], rng.normal(size=(220, 61)), axis=0)
        return not support(series[:, 1:], series[:, 0])

    assert share(trial, 40) >= 0.9


def test_cointegrated_series_keep_their_variables():
    def trial(rng):
        X = rng.normal(size=(300, 60)).cumsum(axis=0)
        return support(X, X[:, 4] - 0.7 * X[:, 9] + 2 * rng.normal(size=300)) == {4, 9}

    assert share(trial, 20) >= 0.85


def two_populations(rng):
    """Each SNP is rare in the larger one."""
    minority = rng.random(800) < 0.2
    return rng.binomial(2, np.where(minority, 0.3, 0.015)[:, None], (800, 500)), minority


@pytest.mark.parametrize(("binary", "declared"), [(False, True), (True, True), (False, False)])
def test_noise_that_differs_between_populations_selects_nothing(binary, declared):
    def trial(rng):
        X, minority = two_populations(rng)
        y = rng.normal(size=800) * np.where(minority, 2.5, 1)
        model = SingleIndexClassifier() if binary else SingleIndexRegressor()
        covariates = 1.0 * minority if declared else None
        return model.fit(X, y > 1.8 if binary else y, covariates=covariates).support_.size == 0

    assert share(trial, 40) >= 0.9


def test_single_columns_allow_for_noise_that_differs_between_populations():
    rng = np.random.default_rng(0)
    X, minority = two_populations(rng)
    y = rng.normal(size=800) * np.where(minority, 2.5, 1)
    pvalues = ForwardScreen(degree=1).fit(X, y, covariates=1.0 * minority).pvalues_
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01
