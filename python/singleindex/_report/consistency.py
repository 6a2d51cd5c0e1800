"""Checks that the parts of a loaded result fit together, so that nothing fails later."""

from collections.abc import Sized

import numpy as np

from .._fitted.index import Index, Link
from .._fitted.model import QUANTILE_SCORES, Errors, FittedModel
from .._fitted.result import Result
from .._input.codes import Codes
from .._input.options import MAX_COLUMNS, MAX_DEGREE
from .._native import bare_family, core
from .codecs import require


def _same_length(what: str, count: int, *arrays: Sized) -> None:
    require(all(len(array) == count for array in arrays), f"{what} differ in length")


def _check_link(link: Link) -> None:
    require(link.scale != 0 and len(link.coefs) > 0, "a link has no scale or no coefficients")
    if link.knots.size:
        fits = len(link.coefs) == len(link.knots) + 2 > 3 and (np.diff(link.knots) > 0).all()
        require(fits, "a link's knots are out of order, or do not match its coefficients")
    bounds = [bound for bound in (link.held[0], *link.joins, link.held[1]) if bound is not None]
    require(bounds == sorted(bounds), "a link's bounds are out of order")


def _check_index(index: Index, terms: int) -> None:
    size = len(index.positions)
    _same_length("an index's arrays", size, index.coef)
    require((np.diff([-1, *index.positions, terms]) > 0).all(), "an index is out of order")
    require(size == 0 or abs(np.linalg.norm(index.coef) - 1) < 1e-9, "coef is not of unit norm")
    require(index.range[0] <= index.range[1], "a range is out of order")
    _check_link(index.link)
    for own in index.logged:
        valid = abs(own.logarithm.sign) == 1 and own.logarithm.floor > 0 and own.scale >= 0
        require(0 <= own.entry < size and valid, "a logarithm is out of range")


def _check_errors(errors: Errors, count: int) -> None:
    _same_length("the standard errors", count, errors.stderr, errors.freedom, errors.identified)
    require((errors.freedom > 0).all(), "the degrees of freedom are not positive")
    if errors.correlation is not None:
        require(errors.correlation.shape == (count, count), "a correlation matrix is misshapen")


def _check_codes(codes: Codes, columns: int) -> None:
    _same_length("the codes' arrays", len(codes.columns), codes.values)
    require(all(0 <= j < columns for j in codes.columns), "a code has no column")


def _check_rows(model: FittedModel) -> int:
    """Returns the number of control terms."""
    controls, size = model.controls, len(model.support)
    columns = [-1, *(category.column for category in model.categories), model.n_features]
    require((np.diff(columns) > 0).all(), "the categories are out of order")
    require(
        all(0 <= k < model.layout.size for k in model.support), "a column lies outside n_features"
    )
    require(len(controls.column_levels) in (0, len(controls.columns)), "a control lacks its levels")
    inputs, count = controls.inputs(None), len(controls.labels(None))
    _check_codes(model.codes, size)
    _check_codes(controls.codes, len(inputs))
    _same_length("the fixed effects", len(set(controls.absorbed)), controls.absorbed, model.levels)
    for k, own in zip(controls.absorbed, model.levels, strict=True):
        require(0 <= k < len(inputs) and inputs[k].levels, "an absorbed control has no levels")
        _same_length(
            "the fixed effects", len(inputs[k].levels or ()) + 1, own.effects, own.variances
        )
        require((own.variances >= 0).all(), "a variance is negative")
    if not (gaps := model.gaps):
        return count
    covariance = gaps.covariance
    moments = size + count if model.imputation else 0
    _same_length("the gaps' moments", moments, gaps.means, gaps.scales, covariance, covariance.T)
    require(moments == 0 or np.linalg.eigvalsh(covariance)[0] > 0, "a covariance is singular")
    require(all(0 <= k < size for k in gaps.shifted), "a gap's control has no variable")
    return count + len(gaps.shifted)


def _check_model(model: FittedModel) -> None:
    require(0 < model.n_features <= MAX_COLUMNS and model.n_samples > 0, "a size is out of range")
    size, controls = len(model.support), _check_rows(model)
    require((np.diff(model.support) > 0).all(), "the support is out of order")
    _same_length("the support's arrays", size, model.centers, model.scales, model.effects)
    require(model.indices, "it has no index")
    for index in model.indices:
        _check_index(index, size)
    require(model.limits is None or model.limits.shape == (2, size), "the limits are misshapen")
    _same_length("the controls' arrays", controls, model.control_centers, model.control_coefs)
    require((model.scales >= 0).all(), "a scale is negative")
    bounds = [end for end in model.bounds if end is not None]
    require(bounds == sorted(bounds), "a range is out of order")
    require(
        bare_family(model.loss).traits.separable == (model.baseline is None),
        "the baseline does not match the loss",
    )
    if baseline := model.baseline:
        _same_length("the baseline's arrays", len(baseline.times), baseline.hazards)
        require(
            (np.diff(baseline.times) > 0).all()
            and (np.diff(baseline.hazards, prepend=0) >= 0).all(),
            "the baseline is out of order",
        )
    if model.control_scales is not None:
        _same_length("the controls' arrays", controls, model.control_scales)
    if residuals := model.residuals:
        _same_length(
            "the spreads", max(len(residuals.knots), 1), residuals.knots, residuals.spreads
        )
        _same_length("the residual quantiles", len(QUANTILE_SCORES), residuals.quantiles)
    if inference := model.inference:
        errors = inference.coef_stderr, inference.std_coef_stderr, inference.index_root.T
        _same_length("the standard errors", len(model.coef), *errors)
        _same_length("the p-values", size, inference.pvalues)
        _same_length("the controls' arrays", controls, inference.control_coefs)
        _check_errors(inference.effects, size)
        wide = model.layout.wide.keys() & set(model.variables)
        _same_length("the categories' p-values", len(wide), inference.joint_pvalues)
        _check_errors(inference.controls, controls)
        if inference.log_ratios is not None:
            require(inference.log_ratio_errors, "the ratios have no errors")
            _same_length("the ratios", size, inference.log_ratios)
            _check_errors(inference.log_ratio_errors or inference.effects, size)
        if table := inference.calibration:
            counts = table.highest, table.failures, table.successes
            _same_length("the calibration's arrays", max(len(table.lowest), 1), *counts)
        _same_length("the links", len(model.indices), inference.links)
        for link in inference.links:
            _check_link(link)
        parameters = controls + sum(len(link.coefs) for link in inference.links) + len(model.coef)
        if inference.mean_gradient is not None or len(model.indices) > 1:
            shape = getattr(inference.mean_gradient, "shape", None)
            require(shape == (parameters,), "a gradient is misshapen")
        _same_length("the covariance and the parameters", parameters, inference.covariance_root.T)
        require(inference.degrees_of_freedom > 0, "the degrees of freedom are not positive")


def _check_paths(result: Result) -> None:
    require(result.search_path or result.penalty_path, "it has no path")
    if path := result.penalty_path:
        _same_length("the penalty path's curves", len(path.degrees), path.alphas, path.values)
        for alphas, values in zip(path.alphas, path.values, strict=True):
            _same_length("a curve's levels and values", len(alphas), values)
        if path.chosen:
            curve, level = path.chosen
            inside = 0 <= curve < len(path.alphas) and 0 <= level < len(path.alphas[curve])
            require(inside, "the chosen level is not on the path")
    if sieve := result.sieve:
        require(1 <= sieve.degree <= MAX_DEGREE, "the sieve's degree is out of range")
        _same_length("the sieve's terms", len(sieve.positions), sieve.coefs)
        terms = core.count_terms(len(sieve.columns), sieve.degree) or 0
        require(all(0 <= k < terms for k in sieve.positions), "a term lies outside the basis")


def _check_credible(result: Result) -> None:
    credible, loci, reported = result.findings.credible, result.loci, result.model.variables
    if credible:
        edges = [-1, *credible.columns, result.model.n_features]
        require((np.diff(edges) > 0).all(), "the inclusion probabilities are out of order")
        _same_length("the inclusion probabilities", len(credible.columns), credible.probabilities)
        require([own.selected for own in credible.sets] == reported, "a variable has no set")
        for own in credible.sets:
            _same_length("a credible set's arrays", len(own.columns), own.shares)
            inside = own.selected in own.columns and np.isin(own.columns, credible.columns).all()
            require(inside, "a credible set has the wrong columns")
        reported = credible.columns.tolist()
    if loci:
        _same_length(
            "the loci's arrays", len(loci.columns), loci.chromosomes, loci.positions, loci.alleles
        )
        known = (np.diff(loci.columns) > 0).all() and np.isin(reported, loci.columns).all()
        require(known, "a column has no locus")


def check_consistent(result: Result) -> None:
    for other in result.other_classes:
        check_consistent(other)
        require(other.model.layout == result.model.layout, "the classes' columns differ")
    model, findings = result.model, result.findings
    _check_model(model)
    _check_paths(result)
    _check_credible(result)
    columns = [*model.controls.columns, *findings.leftover, *result.absorbed]
    columns += [code.first for code in result.gaps.codes]
    columns += findings.confounders.in_index
    require(
        len(result.gaps.filled) in (0, len(model.variables)), "the gaps' counts differ in length"
    )
    columns += [j for stand_in in findings.stand_ins for j in (stand_in.selected, stand_in.column)]
    require(
        {s.selected for s in findings.stand_ins} <= set(model.variables),
        "a stand-in has no variable",
    )
    dense = findings.confounders.dense_controls
    require(all(0 <= k < model.control_count for k in dense), "a control is unknown")
    terms = [*findings.confounders.columns, *(result.sieve.columns if result.sieve else ())]
    require(all(0 <= k < model.layout.size for k in terms), "a column lies outside n_features")
    columns += [cell.column for cell in result.wild_cells]
    if search := result.search_path:
        steps = search.added, search.rss, search.n_parameters, search.criterion
        _same_length("the search path's arrays", len(search.column), *steps)
        columns += list(search.column[1:])
    require(all(0 <= j < model.n_features for j in columns), "a column lies outside n_features")
