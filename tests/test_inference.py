import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import signal

from singleindex import (
    ForwardScreen,
    HermiteSieveRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    split_pvalues,
    stability_selection,
)
from singleindex.datasets import make_single_index

THETA = np.array([1, 2, -2, 4]) / 5


def unit_vector_stderr(slopes, covariance):
    unit = slopes / np.linalg.norm(slopes)
    derivative = (np.eye(len(unit)) - np.outer(unit, unit)) / np.linalg.norm(slopes)
    return np.sqrt(np.diag(derivative @ covariance @ derivative.T))


def test_clustered_errors_are_the_jackknife_for_clusters_of_any_size():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(90), rng.choice([1, 2, 3, 12], 90)))
    x, w, noise = rng.normal(size=(3, len(groups)))
    y = 3 * x + w + noise + rng.normal(size=90)[groups]
    model = SingleIndexRegressor(1).fit(x[:, None], y, groups=groups, covariates=w)
    design = sm.add_constant(np.c_[w, x])
    left_out = [sm.OLS(y[groups != g], design[groups != g]).fit().params[1] for g in range(90)]
    expected = np.linalg.norm(left_out - model.control_coef_)
    assert_allclose(model.control_stderr_, expected, rtol=1e-8)


def test_a_linear_logit_matches_statsmodels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = rng.logistic(size=3000) < X @ [1, -1, 0.5] + 0.3
    model = SingleIndexClassifier(1, cov_type="classical").fit(X, y)
    peer = sm.Logit(y, sm.add_constant(X)).fit(disp=False)
    assert_allclose(model.predict_proba(X)[:, 1], peer.predict(), atol=1e-4)
    assert_allclose(model.marginal_effects_, peer.get_margeff().margeff, rtol=1e-3)
    assert_allclose(model.marginal_stderr_, peer.get_margeff().margeff_se, rtol=0.03)
    expected = unit_vector_stderr(peer.params[1:], peer.cov_params()[1:, 1:])
    assert_allclose(model.stderr_, expected, rtol=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        SingleIndexRegressor(),
        SingleIndexRegressor(loss="huber"),
        HermiteSieveRegressor(refine=False),
    ],
)
def test_standard_errors_match_the_spread_of_the_estimates(model):
    rng = np.random.default_rng(0)
    fresh = rng.normal(size=(5, 4)) / 2
    estimates, errors, covered = [], [], []
    for _ in range(150):
        X, y, _ = make_single_index(800, 4, coef=THETA, correlation=0, random_state=rng)
        model.fit(X[:700], y[:700])
        reach = np.ptp(model.predict_interval(fresh), axis=1) / 3.92
        estimates.append([*model.coef_, *model.marginal_effects_, *model.predict(fresh)])
        errors.append([*model.stderr_, *model.marginal_stderr_, *reach])
        lower, upper = model.predict_interval(X[700:], kind="observation").T
        covered.append(np.mean((lower < y[700:]) & (y[700:] < upper)))
    ratios = np.mean(errors, axis=0) / np.std(estimates, axis=0)
    assert ratios.min() > 0.8
    assert ratios.max() < 1.35
    assert 0.94 < np.mean(covered) < 0.96


def test_observation_intervals_follow_growing_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 4))
    y = (z := X @ THETA) + 0.2 * np.exp(z / 2) * rng.normal(size=6000)
    model = SingleIndexRegressor().fit(X[:1500], y[:1500])
    lower, upper = model.predict_interval(X, kind="observation").T
    for side in (z < -0.5, z > 0.5):
        assert 0.92 < np.mean(((lower < y) & (y < upper))[side]) < 0.98


@pytest.mark.parametrize("kind", [SingleIndexRegressor, HermiteSieveRegressor, ForwardScreen])
@pytest.mark.parametrize("cov_type", ["cluster", "hac"])
def test_dependence_governs_selection(kind, cov_type):
    aware = naive = 0
    groups = np.arange(400) // 10
    for seed in range(8):
        values = np.random.default_rng(seed).normal(size=(440, 201))
        if cov_type == "hac":
            values = signal.lfilter([1], [1, -0.9], values, axis=0)[40:]
        else:
            values = 0.5 * values[40:] + values[groups]
        X, y = values[:, 1:], values[:, 0]
        naive += len(kind(cov_type="robust").fit(X, y).support_) > 0
        model = kind(cov_type=cov_type).fit(X, y, groups=groups if cov_type == "cluster" else None)
        aware += len(model.support_) > 0
    assert aware <= 1
    assert naive >= 6


@pytest.mark.parametrize(
    ("truth", "left"),
    [
        (lambda x: x[0] + x[1] + x[2] ** 2, {2}),
        (lambda x: (x[0] + x[1]) * (2 + x[2] + x[3]), {0, 1, 2, 3}),
        (lambda x: x[0] + x[1] + np.cos(3 * x[3]), {3}),
        (lambda x: np.exp(x[0] - x[1]), set()),
        (lambda x: 5 * np.abs(x[0] - x[1]), set()),
    ],
)
def test_the_residual_check(truth, left):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 100))
    model = SingleIndexRegressor().fit(X, truth(X.T) + 0.3 * rng.normal(size=400))
    assert ("One index is not enough" in str(model.summary())) == bool(left)
    assert set(model.leftover_) <= {0, 1, 2, 3}
    assert left <= {*model.leftover_, *model.support_}


def test_split_pvalues_and_stability():
    X, y, coef = make_single_index(300, 100, 3)
    estimator = SingleIndexRegressor(include=[0])
    pvalues = split_pvalues(estimator, X, y, n_splits=11).pvalues
    assert pvalues[coef != 0].max() < 1e-6
    assert pvalues[coef == 0].min() > 0.05
    assert not hasattr(estimator, "coef_")
    frequencies = stability_selection(ForwardScreen(), X, y, n_subsamples=20).frequencies
    assert frequencies[coef != 0].min() == 1
    assert frequencies[coef == 0].max() < 0.3


def test_split_pvalues_hold_when_noise_is_forced_in():
    def rejects(rng):
        X, y = rng.normal(size=(100, 3)), rng.normal(size=100)
        return (
            split_pvalues(SingleIndexRegressor(include=[0, 1, 2]), X, y, n_splits=3).pvalues.min()
            < 0.05
        )

    assert sum(rejects(np.random.default_rng(seed)) for seed in range(40)) <= 2


def test_resampling_survives_a_rare_control_and_a_rare_class():
    rng = np.random.default_rng(0)
    X, site = rng.normal(size=(200, 8)), np.where(np.arange(200) < 2, "rare", "usual")
    y = X[:, 0] + rng.normal(size=200)
    assert split_pvalues(SingleIndexRegressor(), X, y, covariates=site).pvalues[0] < 1e-4
    found = stability_selection(SingleIndexRegressor(), X, y, n_subsamples=20, covariates=site)
    assert found.frequencies[0] == 1
    lone = np.arange(200) == 7
    assert split_pvalues(SingleIndexClassifier(), X, lone, n_splits=5).pvalues.min() == 1


def test_one_stretch_at_the_end_of_the_index_leaves_bands_of_use():
    widest = []
    for rng in map(np.random.default_rng, range(60)):
        z, noise = signal.lfilter([0.6], [1, -0.8], rng.normal(size=(2, 400)))
        y = np.tanh(z) + 0.12 * noise
        model = SingleIndexRegressor(include=[0], cov_type="hac").fit(z[:, None], y)
        widest.append(np.ptp(model.predict_interval(z[:, None]), axis=1).max() / np.ptp(y))
    assert max(widest) < 10
