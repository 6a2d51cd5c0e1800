"""The steps of a fit that every estimator and the screen share."""

from typing import Any, TypeVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._columns.source import Runner
from .._columns.survey import surveyed
from .._input.sample import Given, Sample
from .._selection.background import with_background
from .._types import ColumnList, MissingValues
from .running import running, warn_ignored

_Self = TypeVar("_Self", bound="Fitting")


class Fitting(BaseEstimator):
    n_jobs: int | None
    verbose: bool
    include: ColumnList
    cov_type: str
    missing_values: MissingValues

    def _remember(self, parameters: dict[str, Any]) -> None:
        """Those of `__init__`, from its `locals()`."""
        for name in parameters.keys() - {"self"}:
            setattr(self, name, parameters[name])

    def _ignored(self) -> dict[str, str]:
        """The options that do not apply as the others are set, each with when it would."""
        return {}

    def _searches_all_rows(self) -> bool:
        """If so, the survey's cache is worth keeping."""
        return True

    def _read(self, given: Given) -> Sample:
        raise NotImplementedError

    def _fit_surveyed(self: _Self, sample: Sample, runner: Runner, given: Given) -> _Self:
        raise NotImplementedError

    def _prepared(self, sample: Sample, runner: Runner) -> Sample:
        keep = self._searches_all_rows() and sample.kinship is None
        return with_background(surveyed(sample, runner, keep))

    def _fit(self: _Self, given: Given) -> _Self:
        sample = self._read(given)
        warn_ignored(self, self._ignored())
        with running(type(self).__name__, sample.matrix, self.n_jobs, self.verbose) as runner:
            return self._fit_surveyed(self._prepared(sample, runner), runner, given)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags
