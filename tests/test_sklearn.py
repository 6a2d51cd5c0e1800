import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from singleindex import (
    ForwardScreen,
    HermiteFeatures,
    HermiteSieveRegressor,
    MultiIndexClassifier,
    MultiIndexRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
)
from singleindex.datasets import make_single_index


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [
        SingleIndexRegressor(),
        SingleIndexRegressor(loss="poisson"),
        SingleIndexRegressorCV(),
        SingleIndexClassifier(),
        SingleIndexClassifier(cv=3),
        MultiIndexRegressor(),
        MultiIndexRegressor(cv=2),
        MultiIndexClassifier(),
        HermiteSieveRegressor(),
        ForwardScreen(),
        ForwardScreen("tensor"),
        HermiteFeatures(),
    ],
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_keeps_names_through_a_parallel_grid_search():
    X, y, coef = make_single_index(300, 50, 2)
    frame = pd.DataFrame(X).add_prefix("g")
    steps = make_pipeline(ForwardScreen(), HermiteFeatures(), LinearRegression()).set_output(
        transform="pandas"
    )
    search = GridSearchCV(steps, {"hermitefeatures__degree": [1, 2]}, n_jobs=2).fit(frame, y)
    assert search.best_params_ == {"hermitefeatures__degree": 2}
    assert f"h2(g{np.argmax(coef)})" in search.best_estimator_[-1].feature_names_in_


def test_a_splitter_sees_the_users_own_table():
    X, y, _ = make_single_index(90, 5, 2)
    frame = pd.DataFrame(X, index=pd.date_range("2020", periods=90))

    class ByMonth:
        def split(self, table, y, groups):
            assert table is frame
            yield np.flatnonzero(table.index.month < 3), np.flatnonzero(table.index.month == 3)

    assert SingleIndexRegressorCV(ByMonth()).fit(frame, y).score(frame, y) > 0.8


def test_no_cv_means_five_folds_that_keep_groups_whole():
    X, y, _ = make_single_index(120, 30, 3)
    paths = [
        SingleIndexRegressorCV(cv).fit(X, y, groups=np.arange(120) % 15).path_ for cv in (None, 5)
    ]
    assert paths[0].sparse_value == paths[1].sparse_value


@pytest.mark.parametrize(
    ("model", "option"),
    [
        (SingleIndexClassifier(penalty="scad"), "penalty"),
        (SingleIndexClassifier(l1_ratio=1), "l1_ratio"),
        (HermiteSieveRegressor(recovery="paper"), "recovery"),
        (HermiteSieveRegressor(weighting="none", bounded=[0, 1]), "bounded"),
        (ForwardScreen(criterion="bic", eta=1), "eta"),
        (ForwardScreen(degree=3), "degree"),
    ],
)
def test_an_option_that_does_not_apply_warns(model, option):
    X, y, _ = make_single_index(100, 4, 2)
    with pytest.warns(UserWarning, match=f"^{option}=.* has no effect"):
        model.fit(X, y > 0)


def test_the_names_of_a_wide_basis_need_no_table_of_powers():
    features = HermiteFeatures().fit(np.ones((3, 1100)))
    assert features.get_feature_names_out()[-2] == "h1(x1098) h1(x1099)"
    assert "HermiteFeatures" in features._repr_html_()


def test_any_two_labels_can_be_scored():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = np.where(X[:, 0] + X[:, 1] > 0, 1.5, 0.5)
    model, weights = SingleIndexClassifier().fit(X, y), np.arange(200) < 100
    assert model.score(X, y) == np.mean(model.predict(X) == y) > 0.95
    assert model.score(X, np.where(weights, model.predict(X), 2 - y), weights) == 1
