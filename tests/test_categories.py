"""Text and categorical columns of X."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from singleindex import (
    ForwardScreen,
    SingleIndexClassifier,
    SingleIndexRegressor,
    from_json,
    split_pvalues,
    stability_selection,
)

LEVELS = ["school", "college", "master", "doctor"]


def people(seed=0, n=500, link=lambda z: z, noise=0.5):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 6))).add_prefix("x")
    level = rng.choice(4, n, p=[0.4, 0.3, 0.2, 0.1])
    X.insert(1, "edu", pd.Categorical.from_codes(level, LEVELS))
    X.insert(3, "town", rng.choice(list("abcdefg"), n))
    X["sex"] = rng.choice(["f", "m"], n)
    z = X["x0"] + np.array([0, 1, -1, 2])[level] + 0.7 * (X["sex"] == "m")
    return X, link(z) + noise * rng.normal(size=n)


def effects(model):
    return {k: v for k, v in zip(model.coef_names_, model.marginal_effects_, strict=True) if v}


def test_a_category_is_one_variable_with_an_entry_for_each_level():
    X, y = people()
    model = SingleIndexRegressor().fit(X, y)
    assert list(X.columns[model.support_]) == list(X.columns[model.get_support()])
    assert list(model.support_) == [0, 1, 8]
    assert len(model.coef_) == len(model.coef_names_) == len(model.conf_int()) == 6 + 3 + 6 + 1
    expected = {"x0": 1, "edu[college]": 1, "edu[master]": -1, "edu[doctor]": 2, "sex[m]": 0.7}
    assert effects(model) == pytest.approx(expected, abs=0.2)
    assert list(effects(model)) == list(expected)
    assert "edu with school (all levels: p-value" in " ".join(model.summary().notes)
    assert model.relative_to("x0").loc["edu[doctor]", "coef"] == pytest.approx(2, abs=0.2)


def test_the_line_is_least_squares_on_indicators():
    X, y = people()
    model = SingleIndexRegressor(degree=1, include=["x0", "edu", "town"], controls="sex")
    model.fit(X[["x0", "edu", "town", "sex"]], y)
    theirs = smf.ols("y ~ x0 + edu + town + sex", X.assign(y=y)).fit(cov_type="HC3", use_t=True)
    names = [name.replace("[", "[T.") for name in model.coef_names_[:-1] + model.control_names_]
    assert [*model.marginal_effects_[:-1], *model.control_coef_] == pytest.approx(
        list(theirs.params[names])
    )
    assert [*model.marginal_stderr_[:-1], *model.control_stderr_] == pytest.approx(
        list(theirs.bse[names])
    )
    assert model.result_.model.inference.joint_pvalues[0] < 1e-50
    joint = theirs.wald_test_terms(scalar=True).table.loc["town", "pvalue"]
    assert model.result_.model.inference.joint_pvalues[1] == pytest.approx(joint, rel=0.5)


def test_a_levels_effect_is_the_change_in_predictions():
    X, y = people(link=lambda z: z**2)
    model = SingleIndexRegressor().fit(X, y)
    means = {level: model.predict(X.assign(edu=level)).mean() for level in LEVELS}
    assert model.degree_ > 1 and list(model.support_) == [0, 1, 8]
    for level in LEVELS[1:]:
        assert effects(model)[f"edu[{level}]"] == pytest.approx(means[level] - means["school"])


FORMS = {
    "text": lambda X: X.astype({"edu": str}),
    "strings": lambda X: X.astype({"edu": "string", "town": "string[pyarrow]"}),
    "other order": lambda X: X.assign(edu=X.edu.cat.set_categories(["none", *LEVELS[::-1]])),
    "numbered": lambda X: X.assign(edu=X.edu.cat.codes.astype("category")),
    "polars": pl.from_pandas,
    "enum": lambda X: pl.from_pandas(X).with_columns(pl.col("edu").cast(str).cast(pl.Enum(LEVELS))),
    "arrow": pa.Table.from_pandas,
    "objects": lambda X: X.to_numpy(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_hold_a_category_gives_one_model(form):
    X, y = people(link=np.tanh, noise=0.1)
    given = FORMS[form](X)
    model = SingleIndexRegressor().fit(given, y)
    assert model.predict(given) == pytest.approx(
        SingleIndexRegressor().fit(X, y).predict(X), abs=0.02
    )
    if form in ("enum", "arrow"):
        assert model.coef_names_[1:4] == [f"edu[{level}]" for level in LEVELS[1:]]


def test_every_estimator_takes_categories(case):
    X, y = people(n=800, noise=0.3)
    X.loc[::20, "edu"] = None
    model, y = case[0], y > 0.7 if case[2].dtype == bool else y
    loaded = from_json(model.fit(X, y).to_json())
    assert {0, 1} <= set(model.support_) and model.score(X, y) > 0.75
    assert (loaded.predict(X[:1]) == model.predict(X)[:1]).all()
    assert str(loaded.summary()) == str(model.summary())
    assert "edu[master]" in [label.get_text() for label in model.plot_coef().get_yticklabels()]
    model.plot_path()


def test_screens_and_resampling_speak_of_whole_columns():
    X, y = people()
    for basis in ("index", "tensor"):
        screen = ForwardScreen(basis).set_output(transform="pandas").fit(X, y)
        assert screen.transform(X).equals(X[["x0", "edu", "sex"]])
        assert set(np.argsort(screen.scores_)[-2:]) == {0, 1}
    pvalues = split_pvalues(SingleIndexRegressor(), X, y, n_splits=3).pvalues
    shares = stability_selection(SingleIndexRegressor(), X, y, n_subsamples=3).frequencies
    assert list(np.flatnonzero(pvalues < 0.01)) == list(np.flatnonzero(shares > 0.9)) == [0, 1, 8]


def test_an_unseen_level_is_a_gap():
    X, y = people()
    model = SingleIndexRegressor().fit(X, y)
    unseen = model.predict(X.assign(edu="other"))
    assert (unseen == model.predict(X.assign(edu=None))).all()
    assert unseen.mean() == pytest.approx(y.mean(), abs=0.01)


def test_levels_only_in_rows_without_weight_do_not_count():
    X, y = people()
    kept = (X.edu != "school").to_numpy()
    weighted = SingleIndexRegressor().fit(X, y, kept)
    assert effects(weighted) == pytest.approx(effects(SingleIndexRegressor().fit(X[kept], y[kept])))


@pytest.mark.parametrize("noise", ["normal", "skewed", "binary"])
def test_a_category_pays_for_its_levels(noise):
    selected = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({f"c{k}": rng.geometric(1 / k, 300) for k in (2, 5, 10, 30)})
        y = {"normal": rng.normal(size=300), "skewed": rng.lognormal(size=300)}.get(noise)
        model = SingleIndexClassifier() if y is None else SingleIndexRegressor()
        model.fit(X.astype("category"), rng.random(300) < 0.15 if y is None else y)
        selected += model.support_.size > 0
    assert selected <= 3


def test_many_weak_levels_tell_together_among_many_columns():
    rng = np.random.default_rng(0)
    X, level = pd.DataFrame(rng.normal(size=(1000, 3000))).add_prefix("x"), np.arange(1000) % 40
    shifts = 0.35 * stats.zscore(level % 2)
    X["site"] = pd.Categorical(level)
    model = SingleIndexRegressor().fit(X, X.x0 + shifts + rng.normal(size=1000))
    assert list(model.support_) == [0, 3000]


def test_a_categorical_confounder_is_adjusted_for():
    rng = np.random.default_rng(0)
    X, y = people(n=2000)
    treatment = 2.0 * (X.town == "c") + rng.normal(size=2000)
    model = SingleIndexRegressor().fit(X, y, covariates=treatment)
    assert "(double selection): town[c]" in " ".join(model.summary().notes)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([f"id{k}" for k in range(60)], "looks like an identifier.*groups="),
        (np.arange(60).astype("datetime64[D]"), "holds dates.*Convert it"),
        ([datetime.date(2020, 1, 1 + k % 3) for k in range(60)], "holds dates.*Convert it"),
        ([f"2020-01-0{1 + k % 3}" for k in range(60)], "holds dates as text"),
        ([f"{k % 25},5" for k in range(60)], "holds numbers as text"),
    ],
)
def test_what_only_looks_like_a_category_is_refused(library, values, cause):
    with pytest.raises(ValueError, match=f"'site' of X {cause}"):
        SingleIndexRegressor().fit(library.DataFrame({"age": range(60), "site": values}), range(60))


def test_text_in_a_numeric_column_is_refused_at_predict():
    X, y = people()
    with pytest.raises(ValueError, match="'x0' of X was numeric in fit"):
        SingleIndexRegressor().fit(X, y).predict(X.assign(x0="high"))
