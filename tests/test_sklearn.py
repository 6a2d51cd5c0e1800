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
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
)
from singleindex.datasets import make_single_index


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [
        SingleIndexRegressor(),
        SingleIndexRegressorCV(),
        SingleIndexClassifier(),
        SingleIndexClassifier(cv=3),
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
