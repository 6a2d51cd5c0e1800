import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from singleindex import (
    MultiIndexRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
    split_pvalues,
    stability_selection,
)
from singleindex._estimators.resampling import _merged


def with_proxies(seed, noise=0.15):
    """Columns 1 to 5 are close to column 0."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 120))
    X[:, :6] = X[:, 6:7] + noise * X[:, :6]
    return np.delete(X, 6, axis=1), rng.normal(size=400)


def test_the_probabilities_are_normalised_likelihoods():
    X, noise = with_proxies(0)
    y = 0.6 * X[:, 0] + X[:, 50] + noise
    model = SingleIndexRegressor(degree=1).fit(X, y)
    rss = np.array([np.linalg.lstsq(np.c_[np.ones(400), X[:, [j, 50]]], y)[1][0] for j in range(6)])
    expected = special.softmax(-200 * np.log(rss))
    assert_allclose(model.inclusion_probabilities_[:6], expected, atol=0.01)
    order = np.argsort(-expected)
    assert_array_equal(
        model.credible_sets_[0], order[: np.cumsum(expected[order]).searchsorted(0.95) + 1]
    )
    assert_array_equal(model.credible_sets_[1], [50])
    assert model.inclusion_probabilities_[50] == pytest.approx(1)

    loaded = from_json(model.to_json())
    assert_array_equal(loaded.inclusion_probabilities_, model.inclusion_probabilities_)
    assert "95% credible sets" in str(loaded.summary())
    assert len(loaded.plot_credible_sets().lines) == 3


@pytest.mark.parametrize("kind", [SingleIndexRegressor, SingleIndexClassifier, MultiIndexRegressor])
def test_sets_hold_the_cause_under_a_curved_link(kind):
    held, sizes = 0, []
    for seed in range(20):
        X, noise = with_proxies(seed, 0.1)
        y = 0.6 * X[:, 0] ** 2 + noise + (kind is MultiIndexRegressor) * X[:, 50]
        first = kind().fit(X, y > 0.5 if kind is SingleIndexClassifier else y).credible_sets_[0]
        held += 0 in first
        sizes.append(len(first))
    assert held >= 17
    assert 1 < np.mean(sizes) < 5.5


def test_copies_share_their_probability_and_included_columns_keep_theirs():
    X, noise = with_proxies(0, 0)
    model = SingleIndexRegressor().fit(X, X[:, 0] + noise)
    assert_allclose(model.inclusion_probabilities_[:6], 1 / 6, atol=1e-4)
    assert_array_equal(model.credible_sets_, [range(6)])
    assert_array_equal(
        SingleIndexRegressor(include=[3]).fit(X, X[:, 0] + noise).credible_sets_, [[3]]
    )


def test_a_shrunken_fit_has_none():
    X, noise = with_proxies(0)
    assert not hasattr(
        SingleIndexRegressorCV(3).fit(X, X.mean(axis=1) + 0.1 * noise), "credible_sets_"
    )


def test_proxies_split_the_votes_of_columns_but_not_of_their_set():
    X, noise = with_proxies(1, 0.03)
    y = 0.5 * X[:, 0] + noise
    splits = split_pvalues(SingleIndexRegressor(), X, y)
    stable = stability_selection(SingleIndexRegressor(), X, y, n_subsamples=20)
    assert splits.pvalues.min() == 1
    assert splits.set_pvalues[0] < 1e-6
    assert stable.frequencies.max() < 0.6
    assert stable.set_frequencies[0] == 1
    assert sorted(splits.sets[0]) == sorted(stable.sets[0]) == list(range(6))


def test_split_pvalues_do_not_declare_a_proxy_by_itself():
    declared = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((300, 20))
        X[:, 1] = X[:, 0] + 0.03 * X[:, 1]
        y = X[:, 0] + X[:, 5] + rng.standard_normal(300)
        found = split_pvalues(SingleIndexRegressor(), X, y, n_splits=7)
        declared.append(np.flatnonzero(found.pvalues < 0.05).tolist())
        sets = [
            sorted(own) for own, p in zip(found.sets, found.set_pvalues, strict=True) if p < 0.05
        ]
        assert sorted(sets) == [[0, 1], [5]]
    assert declared == [[5]] * 6


def test_a_diffuse_set_does_not_join_two_signals():
    halves = [{1: (1,), 8: (8, 9)}, {2: (2, 1), 9: (9,)}] * 3 + [{1: (1, 2, 5, 8)}, {2: (2,)}]
    assert sorted(sorted(own) for own in _merged(halves)) == [[1, 2, 5, 8], [8, 9]]


def test_a_rival_with_its_own_signal_does_not_unseat_a_variable():
    """Column 1 explains more than column 0, but too few clusters show it for it to be selected."""
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(900, 10)), np.arange(900) % 30
    X[:, 1] = 0.4 * X[:, 0] + X[:, 1]
    slopes = 0.35 + 0.7 * np.resize([1, -1], 30)
    y = 0.3 * X[:, 0] + slopes[groups] * X[:, 1] + rng.normal(size=900)
    model = SingleIndexRegressor().fit(X, y, groups=groups)
    assert list(model.support_) == [0]
    assert model.inclusion_probabilities_[0] > 0.99
