"""Categorical controls with many levels."""

import warnings

import numpy as np
import pandas as pd
import pyfixest
import pytest
from scipy import special
from statsmodels.discrete.conditional_models import ConditionalLogit

from singleindex import (
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
    split_pvalues,
)
from singleindex._native import core


def panel(seed=0, n=1500, firms=150, d=5, link=lambda z: z):
    rng = np.random.default_rng(seed)
    firm, year = rng.integers(firms, size=n), rng.integers(25, size=n)
    shifts = rng.normal(size=firms)[firm] + rng.normal(size=25)[year]
    X = pd.DataFrame(rng.normal(size=(n, d)) + 0.5 * shifts[:, None]).add_prefix("x")
    given = pd.DataFrame({"firm": firm, "year": year}).astype("category")
    given.insert(0, "dose", rng.normal(size=n) + 0.5 * shifts)
    mean = link(X.x0 - X.x1) + 0.5 * given.dose + shifts
    return X, mean + 0.5 * rng.normal(size=n), given, mean


@pytest.mark.parametrize("counts", [[30], [30, 7], [5, 40, 12]])
@pytest.mark.parametrize("columns", [1, 4, 6])
def test_demeaning_is_weighted_least_squares_on_indicators(counts, columns):
    rng = np.random.default_rng(columns)
    labels = [rng.permutation(200) % count for count in counts]
    x, weights = rng.normal(3, 1, (200, columns)), rng.lognormal(size=200)
    design = np.hstack([np.eye(count)[own] for own, count in zip(labels, counts, strict=True)])
    root = np.sqrt(weights)[:, None]
    fitted = design @ np.linalg.lstsq(root * design, root * x, rcond=None)[0]
    found = core.demeaned(core.FixedEffects(labels, 0), x, weights)
    assert found == pytest.approx(x - fitted + np.average(x, 0, weights), abs=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("factors", [["firm"], ["firm", "year"]])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("cov_type", "vcov", "tolerance"),
    [("classical", "iid", 1e-5), ("robust", "hetero", 0.04), ("cluster", {"CRV1": "firm"}, 0.04)],
)
def test_the_line_agrees_with_pyfixest(factors, weighted, cov_type, vcov, tolerance):
    X, y, given, _ = panel()
    weights = np.random.default_rng(1).uniform(1, 1 + weighted, len(y))
    model = SingleIndexRegressor(degree=1, include=range(5), cov_type=cov_type)
    groups = given.firm if cov_type == "cluster" else None
    model.fit(X, y, weights, groups=groups, covariates=given[["dose", *factors]])
    theirs = pyfixest.feols(
        f"y ~ {' + '.join(X)} + dose | {' + '.join(factors)}",
        pd.concat([X, given], axis=1).assign(y=y, w=weights),
        vcov,
        weights="w",
    )
    assert [*model.marginal_effects_, *model.control_coef_] == pytest.approx(
        list(theirs.coef()), abs=1e-6
    )
    assert [*model.marginal_stderr_, *model.control_stderr_] == pytest.approx(
        list(theirs.se()), rel=tolerance
    )
    predictions = model.predict(X, covariates=given[["dose", *factors]])
    assert predictions == pytest.approx(theirs.predict(), abs=1e-4)


@pytest.mark.filterwarnings("ignore")
def test_the_logit_agrees_with_pyfixest():
    X, _, given, mean = panel(n=3000, firms=100)
    y = np.random.default_rng(1).random(3000) < special.expit(mean)
    y[given.firm == 0] = False
    model = SingleIndexClassifier(degree=1, include=range(5)).fit(X, y, covariates=given)
    table = pd.concat([X, given], axis=1).assign(y=y.astype(float))
    theirs = pyfixest.feglm(f"y ~ {' + '.join(X)} + dose | firm + year", table, "logit", "hetero")
    slopes = model.coef_ * np.diff(model.link([0, 1]))
    assert model.converged_
    assert [*slopes, *model.control_coef_] == pytest.approx(list(theirs.coef()), abs=2e-3)
    assert model.control_stderr_[0] == pytest.approx(theirs.se()["dose"], rel=0.05)
    assert 1e-6 < model.predict_proba(X, covariates=given)[given.firm == 0, 1].mean() < 0.2


@pytest.mark.parametrize("kind", [SingleIndexRegressor, SingleIndexRegressorCV])
@pytest.mark.parametrize("link", [np.square, np.tanh])
def test_a_curve_is_found_beside_them(kind, link):
    X, y, given, mean = panel(d=300, link=link)
    model = kind(controls=["dose", "firm", "year"]).fit(table := pd.concat([X, given], axis=1), y)
    loaded = from_json(model.to_json())
    assert list(model.support_[:2]) == [0, 1] and model.degree_ > 1
    assert model.control_names_ == ["dose"] and len(model.fixed_effects_["firm"]) == 150
    assert (loaded.predict(table) == model.predict(table)).all()
    if kind is SingleIndexRegressorCV:
        return
    lower, upper = loaded.predict_interval(table).T
    assert np.mean((lower < mean) & (mean < upper)) == pytest.approx(0.95, abs=0.04)


def test_a_shrunken_fit_has_them_too():
    X, y, given, mean = panel(d=100)
    dense = 0.05 * X.sum(axis=1)
    model = SingleIndexRegressorCV().fit(X, y + dense, covariates=given)
    assert model.path_.chosen is not None
    assert model.score(X, mean + dense, covariates=given) > 0.99


def test_absorbed_columns_are_named_and_have_no_estimate():
    X, y, given, _ = panel(d=60)
    firm, year = given.firm.astype(int), given.year.astype(int)
    X = X.assign(size=np.sqrt(firm), age=year - firm % 7, sector=(firm % 5).astype("category"))
    X.loc[::9, "size"] = np.nan
    given["listed"] = 1.0 * (firm < 40)
    model = SingleIndexRegressor(include="size").fit(X, y, covariates=given)
    notes = " ".join(model.summary().notes)
    assert list(model.support_) == [0, 1]
    assert "without an estimate: size, age, sector" in notes
    assert np.isnan(model.marginal_effects_[60:]).all()
    assert np.isnan([model.control_coef_[1], model.control_stderr_[1]]).all()
    assert "terms: listed" in notes and model.control_coef_[0] == pytest.approx(0.5, abs=0.05)


def test_a_column_that_varies_little_within_levels_is_found_among_many():
    rng = np.random.default_rng(0)
    firm, X = np.arange(1000) % 100, rng.normal(size=(1000, 3000))
    y = 0.3 * X[:, 7] + rng.normal(size=1000)
    X[:, 7] += 30 * rng.normal(size=100)[firm]
    model = SingleIndexRegressor().fit(X, y, covariates=pd.Categorical(firm))
    assert list(model.support_) == [7]


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("share", [0.02, 0.5])
def test_noise_selects_nothing_in_a_short_panel(clustered, share):
    selected = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        firm, X = rng.integers(250, size=500), 1.0 * (rng.random((500, 30)) < share)
        y = rng.normal(size=250)[firm] + rng.normal(size=500)
        given = {"covariates": pd.Categorical(firm), "groups": firm if clustered else None}
        selected += SingleIndexRegressor().fit(X, y, **given).support_.size > 0
    assert selected <= 3


def test_a_new_level_has_the_average_effect_and_a_wider_interval():
    X, y, given, _ = panel()
    model = SingleIndexRegressor().fit(X, y, covariates=given)
    new = given.assign(firm="new")
    assert model.predict(X, covariates=new).mean() == pytest.approx(y.mean())
    lower, upper = model.predict_interval(X, kind="observation", covariates=new).T
    assert np.mean((lower < y) & (y < upper)) == pytest.approx(0.95, abs=0.03)


def test_halves_may_lack_levels():
    X, y, given, _ = panel(n=600)
    found = split_pvalues(SingleIndexRegressor(), X, y, covariates=given, n_splits=3)
    assert list(np.flatnonzero(found.pvalues < 0.01)) == [0, 1] and found.control_pvalues[0] < 0.01


def test_a_number_that_equals_the_groups_is_ambiguous():
    X, y, given, _ = panel()
    firm = given[["firm"]].astype(int)
    with pytest.raises(ValueError, match="'firm' holds the same numbers as groups"):
        SingleIndexRegressor().fit(X, y, groups=firm, covariates=firm)
    SingleIndexRegressor().fit(X, y, groups=firm, covariates=firm - firm.mean())


def short_panel(seed, periods, rows=3000):
    rng = np.random.default_rng(seed)
    person = np.arange(rows) // periods
    level = rng.normal(size=rows)[person]
    X = pd.DataFrame(
        {"x": rng.normal(size=rows) + level / 2, "treated": rng.integers(2, size=rows)}
    )
    chance = special.expit(X.x + 0.8 * X.treated + level)
    return X.assign(person=pd.Categorical(person)), rng.random(rows) < chance, chance


@pytest.mark.parametrize("periods", [2, 3, 6, 40])
def test_odds_ratios_are_those_of_the_conditional_logit(periods):
    X, y, _ = short_panel(periods, periods, rows=1200)
    model = SingleIndexClassifier(controls=["treated", "person"], include=["x"]).fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = ConditionalLogit(y * 1, X[["x", "treated"]], groups=X.person.cat.codes).fit()
    for own in model, from_json(model.to_json()):
        ratios = own.summary().to_frame().ratio[["x", "treated"]]
        assert list(np.log(ratios)) == pytest.approx(list(theirs.params), abs=0.02)
        assert own.control_coef_[0] == pytest.approx(np.log(ratios.treated))
    assert "conditional likelihood" in " ".join(model.summary().notes)


@pytest.mark.parametrize("periods", [2, 4])
def test_a_short_panels_intervals_hold_the_truth(periods):
    covered = []
    for seed in range(20):
        X, y, chance = short_panel(seed, periods)
        model = SingleIndexClassifier(controls=["treated", "person"]).fit(X, y)
        x = model.summary().to_frame().loc["x"]
        effect = np.mean(chance * (1 - chance))
        covered.append(
            [x.effect_lower < effect < x.effect_upper, x.ratio_lower < np.e < x.ratio_upper]
        )
    assert np.mean(covered, axis=0).min() >= 0.85
