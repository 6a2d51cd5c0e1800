import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.model_selection import StratifiedKFold, cross_val_score

from singleindex import SingleIndexSurvival, from_json, split_pvalues
from singleindex._native import core
from singleindex.datasets import make_single_index


def survival(rng, log_hazards, ends=1.0):
    times, ends = rng.exponential(np.exp(-log_hazards)), rng.exponential(ends, len(log_hazards))
    return pd.DataFrame({"event": times <= ends, "time": np.minimum(times, ends)})


def affairs():
    """Real data with heavy ties: years married, censored for those who report no affair."""
    data = sm.datasets.fair.load_pandas().data[::8].reset_index(drop=True)
    y = pd.DataFrame({"event": data.affairs > 0, "time": data.yrs_married})
    return data[["rate_marriage", "religious", "educ", "children"]], y


def likelihood(y, eta, weights):
    """Efron's, event by event."""
    total, risks = 0, weights * np.exp(eta)
    for time in y.time[y.event].unique():
        tied = (y.event & (y.time == time)).to_numpy()
        shares = np.arange(tied.sum()) / tied.sum()
        sums = risks[y.time >= time].sum() - shares * risks[tied].sum()
        total += weights[tied] @ eta[tied] - weights[tied].mean() * np.log(sums).sum()
    return total


def test_the_likelihood_and_its_derivatives_are_efrons():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(80, 2)), rng.uniform(0.5, 1.5, 80)
    y, eta = survival(rng, x[:, 0]).round({"time": 1}), x @ [0.5, -0.3]
    family = core.make_family("cox", 1.0 * y.event, weights, times=y.time)
    assert weights @ family.deviance(eta) == pytest.approx(-2 * likelihood(y, eta, weights))

    def score(at):
        return (weights * family.derivatives(at).score) @ x

    def difference(function):
        return np.array([(function(eta + 1e-6 * v) - function(eta - 1e-6 * v)) / 2e-6 for v in x.T])

    coupling = family.coupling(eta, x)
    hessian = (x.T * weights * family.derivatives(eta).curvature) @ x - coupling.T @ coupling
    assert score(eta) == pytest.approx(difference(lambda at: likelihood(y, at, weights)))
    assert hessian == pytest.approx(-difference(score), rel=1e-6)
    assert weights @ family.row_scores(eta, x) == pytest.approx(score(eta))


def test_the_line_is_coxs_model():
    X, y = affairs()
    model = SingleIndexSurvival(1, include=[0, 1, 2], controls=[3], cov_type="classical").fit(X, y)
    peer = sm.PHReg(y.time, X, y.event, ties="efron").fit()
    table = model.summary().to_frame().loc[list(X)]
    assert list(np.log(table["ratio"])) == pytest.approx(peer.params, rel=1e-5)
    assert [*model.marginal_stderr_[:3], *model.control_stderr_] == pytest.approx(
        peer.bse, rel=1e-4
    )
    assert model.predict(X) == pytest.approx((X - X.mean()) @ peer.params, abs=1e-5)
    assert "Hazard ratios" in str(model.summary())


@pytest.mark.parametrize("size", [1, 10])
def test_robust_errors_are_lin_and_weis(size):
    rng = np.random.default_rng(0)
    groups = np.arange(2000) // size
    X = rng.normal(size=(2000, 2)) + rng.normal(size=(2000, 2))[groups]
    y = survival(rng, X[:, 0] + 0.3 * X[:, 1] ** 2 + rng.normal(size=2000)[groups])
    model = SingleIndexSurvival(1, include=[0, 1]).fit(X, y, groups=groups if size > 1 else None)
    peer = sm.PHReg(y.time, X, y.event, ties="efron").fit(groups=groups)
    assert model.marginal_stderr_ == pytest.approx(peer.bse, rel=0.06)


def test_survival_curves_are_the_true_ones():
    rng = np.random.default_rng(0)
    X, times = rng.normal(size=(6000, 5)), np.array([0, 0.1, 0.5, 1.5])
    eta = 1 - (X[:, 0] - X[:, 1]) ** 2 / 2 + 0.5 * X[:, 4]
    model = SingleIndexSurvival(controls=[4]).fit(X, survival(rng, eta, 3))
    curves = from_json(model.to_json()).predict_survival(X, times)
    assert np.abs(curves - np.exp(-np.outer(np.exp(eta), times))).mean() < 0.012
    lower, upper = model.predict_interval(X).T
    assert np.mean((lower < eta - eta.mean()) & (eta - eta.mean() < upper)) > 0.85


def test_concordance_counts_pairs():
    rng = np.random.default_rng(0)
    eta, weights = rng.integers(5, size=200) / 2, rng.uniform(size=200)
    y = survival(rng, eta).round({"time": 1})
    time, event = y.time.to_numpy(), y.event.to_numpy()
    known = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    pairs = known * np.outer(weights, weights)
    expected = (pairs * (1 + np.sign(eta[:, None] - eta)) / 2).sum() / pairs.sum()
    assert core.RiskSets(time, 1.0 * event, weights).concordance(eta) == pytest.approx(expected)


@pytest.mark.parametrize("link", [lambda z: z, lambda z: 1.5 - z**2])
def test_the_variables_are_found_under_any_link(link):
    exact = 0
    for seed in range(8):
        X, eta, coef = make_single_index(600, 500, 4, link=link, noise=0, random_state=seed)
        model = SingleIndexSurvival().fit(X, survival(np.random.default_rng(seed + 99), eta))
        exact += list(model.support_) == list(np.flatnonzero(coef))
        assert model.converged_
    assert exact >= 7


def test_columns_that_move_only_the_censoring_are_not_selected():
    selected = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        common = rng.normal(size=400)
        X = rng.normal(size=(400, 100)) + common[:, None]
        y = survival(rng, 0 * common, 0.25 * np.exp(common))
        selected += SingleIndexSurvival().fit(X, y).support_.size > 0
    assert selected <= 3


@pytest.mark.parametrize("cv", [None, 3, StratifiedKFold(3)])
def test_everything_at_once(cv):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(1500, 30))).add_prefix("x")
    X["site"], firm = rng.choice(list("abc"), 1500), rng.integers(30, size=1500)
    X["dose"], X["firm"] = rng.normal(size=1500), pd.Categorical(firm)
    y = survival(rng, 0.6 * X.x0 + (X.site == "b") + 0.3 * X.dose + 0.5 * np.sin(firm))
    X.loc[::15, "x0"] = np.nan
    model = SingleIndexSurvival(cv=cv, controls=["dose", "firm"])
    loaded = from_json(model.fit(X, y, rng.uniform(1, 2, 1500), groups=firm).to_json())
    assert {0, 30} <= set(model.support_) and model.converged_ and model.score(X, y) > 0.68
    assert model.control_coef_ == pytest.approx([0.3], abs=0.1)
    assert (loaded.predict_survival(X, [1]) == model.predict_survival(X, [1])).all()
    assert str(loaded.summary()) == str(model.summary())
    model.plot_link()


def test_every_form_of_the_data_gives_one_model():
    X, eta, coef = make_single_index(300, 80, 2, link="linear", noise=0)
    y = survival(np.random.default_rng(0), eta)
    expected = SingleIndexSurvival().fit(X, y).predict(X)
    named = np.rec.fromarrays([y.time, y.event], names=["days", "died"])
    for form in (named, pl.from_pandas(y), y.astype(float), y.assign(time=np.sqrt(y.time))):
        model = SingleIndexSurvival().fit(da.from_array(X, (300, 30)), form)
        assert model.predict(X) == pytest.approx(expected)
    assert cross_val_score(SingleIndexSurvival(), X, named).mean() > 0.65
    pvalues = split_pvalues(SingleIndexSurvival(), X, y, n_splits=3).pvalues
    assert list(np.flatnonzero(pvalues < 0.05)) == list(np.flatnonzero(coef))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y.assign(event=False), "no event"),
        (lambda y: y.assign(event=y.event + 1), "event must be 1 or True.*holds 2"),
        (lambda y: y.assign(time=y.time - 5), "time must not be negative"),
        (lambda y: y.assign(time=np.nan), "time contains NaN"),
        (lambda y: y.to_numpy(), "columns 'event' and 'time'"),
    ],
)
def test_bad_survival_data_are_named(change, message):
    X, y = affairs()
    with pytest.raises(ValueError, match=message):
        SingleIndexSurvival().fit(X, change(y))


def test_many_small_levels_are_strata():
    rng = np.random.default_rng(0)
    X, pair = pd.DataFrame(rng.normal(size=(600, 2))).add_prefix("x"), np.arange(600) // 2
    y = survival(rng, 0.7 * X.x0 + rng.normal(size=300)[pair])
    model = SingleIndexSurvival(degree=1, include=[0, 1], cov_type="classical")
    model.fit(X, y, covariates=pd.DataFrame({"pair": pd.Categorical(pair)}))
    peer = sm.PHReg(y["time"], X, y["event"], strata=pair).fit()
    assert model.marginal_effects_ == pytest.approx(peer.params, abs=1e-4)
    assert model.marginal_stderr_ == pytest.approx(peer.bse, rel=1e-3)
