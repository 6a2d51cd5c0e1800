"""Sparse single-index regression, y = g(x'θ) + e."""

from . import datasets
from ._errors import SearchLimitWarning
from ._estimators.classifier import SingleIndexClassifier
from ._estimators.features import HermiteFeatures
from ._estimators.loading import from_json
from ._estimators.many import fit_many
from ._estimators.multi import MultiIndexClassifier, MultiIndexRegressor
from ._estimators.path import PenalizedPath, penalized_path
from ._estimators.regressor import SingleIndexRegressor
from ._estimators.regressor_cv import SingleIndexRegressorCV
from ._estimators.resampling import (
    SplitPValues,
    StabilitySelection,
    split_pvalues,
    stability_selection,
)
from ._estimators.screen import ForwardScreen
from ._estimators.sieve import HermiteSieveRegressor
from ._estimators.survival import SingleIndexSurvival
from ._fitted.contrasts import WaldTest
from ._input.plink import PlinkFile, open_plink
from ._native import instruction_set
from ._report.summary import Summary
from ._selection.penalized import PenaltyPath
from ._selection.search import SearchPath

__version__ = "0.2.0"

__all__ = [
    "ForwardScreen",
    "HermiteFeatures",
    "HermiteSieveRegressor",
    "MultiIndexClassifier",
    "MultiIndexRegressor",
    "PenalizedPath",
    "PenaltyPath",
    "PlinkFile",
    "SearchLimitWarning",
    "SearchPath",
    "SingleIndexClassifier",
    "SingleIndexRegressor",
    "SingleIndexRegressorCV",
    "SingleIndexSurvival",
    "SplitPValues",
    "StabilitySelection",
    "Summary",
    "WaldTest",
    "datasets",
    "fit_many",
    "from_json",
    "instruction_set",
    "open_plink",
    "penalized_path",
    "split_pvalues",
    "stability_selection",
]
