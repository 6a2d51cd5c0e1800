"""What `singleindex fit` and `singleindex predict` do."""

import sys
import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .._estimators.base import SingleIndexModel
from .._estimators.classifier import SingleIndexClassifier
from .._estimators.loading import from_json
from .._estimators.multi import MultiIndexClassifier, MultiIndexRegressor
from .._estimators.regressor import SingleIndexRegressor
from .._estimators.regressor_cv import SingleIndexRegressorCV
from .._estimators.sieve import HermiteSieveRegressor
from .._estimators.survival import SingleIndexSurvival
from .._input.plink import PlinkFile
from .._native import instruction_set
from .._types import Table
from ..datasets import make_single_index
from .files import find_column, read_table, require_plain_numbers, write_table
from .genotypes import as_plink_reads, is_plink, joined

_ESTIMATORS: dict[str, Callable[[], SingleIndexModel]] = {
    "search": SingleIndexRegressor,
    "sieve": HermiteSieveRegressor,
    "cv": SingleIndexRegressorCV,
    "classifier": SingleIndexClassifier,
    "multi": MultiIndexRegressor,
    "multi-cv": partial(MultiIndexRegressor, cv=5),
}


def _simulated(given: Namespace) -> dict[str, Table]:
    X, y, coef = make_single_index(400, 20_000, 3 if given.estimator == "sieve" else 8)
    print("Simulated y = z + z² + noise. True columns:", *np.flatnonzero(coef))
    return {"X": X, "y": y > np.median(y) if given.estimator == "classifier" else y}


def _from_file(given: Namespace) -> dict[str, Table]:
    """The arguments of `fit`."""
    if given.response is None:
        raise ValueError("Name the response's column after the file.")
    genotypes, table = joined(given) if is_plink(given) else (None, read_table(given, given.file))
    if genotypes is not None and not given.phenotypes:
        raise ValueError("A .bed file needs --phenotypes, a table of sample IDs and the response.")
    response = find_column(table, given.response)
    if genotypes is not None:
        table = table.mask(table.isin(list(map(_code, given.missing))))
        table[response] = as_plink_reads(table[response], given)
    single = ([name] * bool(name) for name in (given.weight, given.exposure, given.event))
    controls, groups, dropped, weights, exposure, event = (
        [find_column(table, name) for name in names]
        for names in (given.control, given.group, given.drop, *single)
    )
    if lacking := table[response].isna().sum():
        print(
            f"Left out {lacking:,} of {len(table):,} rows, which have no {response!r}.",
            file=sys.stderr,
        )
        genotypes = None if genotypes is None else genotypes[table[response].notna()]
        table = table[table[response].notna()]
    for name in given.category:
        table = table.astype({find_column(table, name): "category"})
    X = table.drop(columns=[response, *controls, *groups, *weights, *exposure, *event, *dropped])
    candidates = X.columns if genotypes is None else []
    require_plain_numbers(table, [response, *controls, *weights, *exposure, *candidates])
    return {
        "X": X if genotypes is None else genotypes,
        "kinship": "columns" if given.kinship else None,
        "y": table[[*event, response]].set_axis(["event", "time"], axis=1)
        if event
        else table[response],
        "exposure": table[exposure[0]] if exposure else None,
        "sample_weight": table[weights[0]] if weights else None,
        "groups": table[groups] if groups else None,
        "covariates": table[controls] if controls else None,
    }


def _code(text: str) -> float | str:
    try:
        return float(text) if np.isfinite(float(text)) else text
    except ValueError:
        return text


def _save(model: SingleIndexModel, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    summary = model.summary()
    texts = {
        "summary.txt": f"{summary}\n",
        "estimates.tex": summary.to_latex(),
        "model.json": model.to_json(),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    write_table(summary.to_frame().reset_index(), folder / "estimates.csv")
    for name in ("link", "coef", "path", *["credible_sets"] * hasattr(model, "credible_sets_")):
        _draw(model, name, folder / f"{name}.png")


def _draw(model: SingleIndexModel, plot: str, file: Path) -> None:
    import matplotlib  # Only plots need it.
    from matplotlib import pyplot

    matplotlib.use("agg")
    figure = np.ravel(getattr(model, f"plot_{plot}")())[0].figure
    figure.savefig(file, dpi=150)
    pyplot.close(figure)


def _estimator(given: Namespace, y: Table) -> SingleIndexModel:
    name = given.estimator or "search"
    cv, model = 5 if name.endswith("cv") else None, _ESTIMATORS[name]()
    if given.event:
        if name not in ("search", "cv"):
            raise ValueError(f"--event does not go with --estimator {name}.")
        model = SingleIndexSurvival(cv=cv)
    elif name == "classifier" or (name != "sieve" and not pd.api.types.is_numeric_dtype(y)):
        several = name.startswith("multi") or len(pd.unique(y)) > 2
        model = MultiIndexClassifier(cv=cv) if several else SingleIndexClassifier(cv=cv)
    loss = given.loss or ("quantile" if given.quantile is not None else None)
    chosen = {"degree": given.degree, "loss": loss, "quantile": given.quantile}
    if loss and "quantile" not in model.get_params():
        raise ValueError(f"--loss and --quantile do not apply to {type(model).__name__}.")
    return model.set_params(**{key: value for key, value in chosen.items() if value is not None})


def fit(given: Namespace) -> None:
    data = _from_file(given) if given.file else _simulated(given)
    X = data["X"]
    include = given.include if given.file else None
    if isinstance(X, pd.DataFrame):
        include = [find_column(X, name) for name in given.include]
    # Genotype calls have a code of their own.
    codes = ["auto", *map(_code, () if isinstance(X, PlinkFile) else given.missing)]
    model = _estimator(given, data["y"])
    model.set_params(include=include or None, cov_type=given.cov_type, missing_values=codes)
    start = time.perf_counter()
    model.fit(**data)
    summary, seconds = model.summary(), time.perf_counter() - start
    # A closed pipe must not cost the files, nor a folder that cannot be written the summary.
    try:
        if given.out:
            _save(model, given.out)
        if given.plot:
            _draw(model, "link", given.plot)
    finally:
        print(summary)
    print(f"Fitted in {seconds:.2f} s with the {instruction_set} core.", file=sys.stderr)


def _selected_snps(model: SingleIndexModel, genotypes: PlinkFile) -> dict[str, Table]:
    names, loci = model.feature_names_in_, model.result_.loci
    columns = [np.flatnonzero(genotypes.snp_names == name) for name in names[model.support_]]
    for name, found in zip(names[model.support_], columns, strict=True):
        if len(found) != 1:
            raise ValueError(
                f"The model needs the SNP {name!r}, which the file has {len(found)} times."
            )
    own = genotypes[:, np.array(columns, dtype=np.intp).ravel()]
    if loci:
        loci.at(model.support_).require_alleles(own.alleles, names)
    return dict(zip(own.snp_names, np.asarray(own).T, strict=True))


def predict(given: Namespace) -> None:
    model = from_json(given.model.read_bytes())
    genotypes, table = joined(given) if is_plink(given) else (None, read_table(given, given.file))
    if not hasattr(model, "feature_names_in_"):
        raise ValueError(
            "The model was fitted without column names, so it cannot be matched to a file."
        )
    names, fitted = model.feature_names_in_, model.result_.model
    if genotypes is not None:
        if fitted.controls.covariates and not given.phenotypes:
            raise ValueError("The model has controls; pass their table with --phenotypes.")
        table = table.assign(**_selected_snps(model, genotypes))

    labelled = {names[j] for j in fitted.layout.levels}
    labelled |= {own.name for own in fitted.controls.inputs(names) if own.levels is not None}

    def needed(wanted: list[str]) -> pd.DataFrame:
        found = [find_column(table, name) for name in wanted]
        require_plain_numbers(table, [find_column(table, n) for n in wanted if n not in labelled])
        return table[found].set_axis(wanted, axis=1)

    # The file need not have the columns that were not selected.
    X = needed([names[j] for j in (*model.support_, *fitted.controls.columns)])
    X = X.reindex(columns=names, fill_value=0.0)
    covariates = [covariate.name for covariate in fitted.controls.covariates]
    further = {"covariates": needed(covariates)} if covariates else {}
    if given.exposure:
        if not fitted.traits.variance_power:
            raise ValueError("--exposure applies only to the Poisson and gamma losses.")
        further["exposure"] = needed([given.exposure])[given.exposure]
    elif fitted.per_exposure:
        warnings.warn(
            "Predictions are for an exposure of 1. For totals, pass --exposure.", stacklevel=1
        )
    kept = ["FID", "IID"] * (genotypes is not None) + given.keep
    results = table[list(dict.fromkeys(find_column(table, name) for name in kept))]
    results = results.assign(prediction=model.predict(X, **further))
    if hasattr(model, "classes_"):
        chances = list(zip(model.classes_, model.predict_proba(X, **further).T, strict=True))
        for label, chance in chances[len(chances) == 2 :]:
            results[f"probability of {label}"] = chance
    if given.time and not isinstance(model, SingleIndexSurvival):
        raise ValueError("--time applies only to a survival model.")
    for at in given.time:
        results[f"survival at {at:g}"] = model.predict_survival(X, [at], **further)[:, 0]
    if fitted.inference is not None and not model.result_.other_classes:
        of = "log_hazard" if fitted.baseline else "mean"
        results[[f"{of}_lower", f"{of}_upper"]] = model.predict_interval(X, **further)
    write_table(results, given.out or sys.stdout)
