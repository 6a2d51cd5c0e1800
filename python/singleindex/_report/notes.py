"""What to bear in mind when reading a fit."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from .._fitted.intervals import FOR_INFERENCE, NO_STANDARD_ERRORS
from .._fitted.result import Result
from .._inference.credible import Credible
from .._inference.findings import STAND_IN_CORRELATION
from .._input.layout import column_name
from .._types import Names
from .names import entry_names, format_cell

_MOST_NOTES = 40
_MOST_LISTED = 8
_FEW_UNITS = 10
# These sentences speak to the caller, and not to the reader of a published table.
_ADVICE = (
    _IF_SEPARATE := " If they are separate observations, pass cov_type='robust'.",
    _IF_INDEPENDENT := " If they are independent, pass cov_type='robust'; if they are in "
    "clusters, pass groups=.",
    _FIRST_LEVEL := " If a whole category lacks them, give it a commoner first level.",
    _OWN_CODES := " To list the codes yourself, or to have none, set missing_values.",
    _SPLITTING := " For p-values that allow for the search, use split_pvalues().",
    _STAND_INS := " See stand_ins_.",
    _REGRESSOR := " MultiIndexRegressor fits several.",
    _CLASSIFIER := " MultiIndexClassifier fits several.",
    FOR_INFERENCE,
)
_DETECTED = {
    "copies": "Some rows are copies or near copies of others, so each row and its copies count as "
    "one cluster." + _IF_SEPARATE,
    "series": "Neighbouring rows are correlated, so selection and errors treat them as a time "
    "series." + _IF_INDEPENDENT,
    "copies in a series": "Neighbouring rows are correlated and some repeat, so they count as "
    "a time series in which a row and its copies are one period." + _IF_INDEPENDENT,
}
_FAILURES = {
    "iteration_limit": "it reached its limit on iterations",
    "line_search_failed": "no step lowered the loss, though the gradient is not zero",
}


def failure(result: Result) -> str:
    return f"The fit did not converge: {_FAILURES[result.reason]}."


def without_advice(note: str) -> str:
    return reduce(lambda text, advice: text.replace(advice, ""), _ADVICE, note)


def _listed(items: list[str], most: int = _MOST_LISTED) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def _stand_in_notes(result: Result, label: Callable[[int], str]) -> list[str]:
    """For the strongest variables first. A shrunken fit may have hundreds."""
    model, others = result.model, defaultdict(list)
    selected = set(model.variables)
    for found in result.findings.stand_ins:
        # A pair of selected columns is named once.
        if found.column not in selected or found.column > found.selected:
            others[found.selected].append(f"{label(found.column)} ({found.correlation:.2f})")
    terms = model.support[np.concatenate([own.positions for own in model.indices])]
    strongest = terms[np.argsort(-np.abs(model.std_coef), kind="stable")]
    notes = [
        f"Correlated above {STAND_IN_CORRELATION} with {label(column)}: {_listed(others[column])}."
        for column in model.layout.variables(strongest)
        if column in others
    ]
    most = _MOST_NOTES if model.inference else _MOST_LISTED
    if len(notes) > most:
        notes[most:] = [f"{len(notes) - most} more variables have such columns.{_STAND_INS}"]
    return notes


def _set_notes(credible: Credible, label: Callable[[int], str]) -> list[str]:
    notes = [
        f"The credible set of {label(own.selected)}: "
        + _listed(
            [f"{label(j)} ({share:.2f})" for j, share in zip(own.columns, own.shares, strict=True)]
        )
        + "."
        for own in credible.sets
        if len(own.columns) > 1
    ]
    return notes[:_MOST_NOTES]


def _error_notes(result: Result, names: Names) -> list[str]:
    model, confounders = result.model, result.findings.confounders
    inference = model.inference
    assert inference is not None
    controls = model.controls.labels(names)
    labels = np.array([*model.layout.names(names, model.support), *controls], dtype=object)
    of_controls = inference.controls[: len(controls)]
    identified = np.concatenate([inference.effects.identified, of_controls.identified])
    lacking = identified & np.isnan([*inference.effects.stderr, *of_controls.stderr])
    lacking[[len(model.support) + k for k in confounders.dense_controls]] = False
    absorbed = "absorbed by the fixed effects or is " if model.levels else ""
    advice = _FIRST_LEVEL * any("[" in label for label in labels[lacking])
    kinds = {
        f"Not identified, because each is {absorbed}a combination of other terms: {{}}.": labels[
            ~identified
        ],
        "No standard error for {}: one row or cluster decides it, or its rows all have one "
        "outcome." + advice: labels[lacking],
        "No standard error for {}: it is adjusted for, but columns of X predict it exactly, or "
        "so many do that its own effect cannot be told from theirs.": [
            controls[k] for k in confounders.dense_controls
        ],
        "The controls' coefficients are also adjusted for columns that predict a control (double "
        "selection): {}.": model.layout.names(names, confounders.columns),
        "In the index because they predict a control, whether or not they predict the response: "
        "{}.": [column_name(names, j) for j in confounders.in_index],
    }
    notes = [note.format(_listed(list(items))) for note, items in kinds.items() if len(items)]
    if (
        inference.cov_type not in ("robust", "classical")
        and inference.degrees_of_freedom < _FEW_UNITS - 1
    ):
        notes.append(
            f"The clusters or periods give only {inference.degrees_of_freedom:g} degrees of "
            "freedom, so intervals are wide and real effects can go unselected."
        )
    return notes


def _category_notes(result: Result, names: Names) -> list[str]:
    model, notes = result.model, []
    levels, inputs = model.layout.levels, model.controls.inputs(names)
    joint = iter(model.inference.joint_pvalues if model.inference else ())
    references = []
    for j in filter(levels.__contains__, model.variables):
        pvalue = next(joint, np.nan) if j in model.layout.wide else np.nan
        test = (
            "" if np.isnan(pvalue) else f" (all levels: p-value {format_cell('p_value', pvalue)})"
        )
        references.append(f"{column_name(names, j)} with {levels[j][0]}{test}")
    references += [
        f"{given.name} with {given.levels[0]}"
        for k, given in enumerate(inputs)
        if given.levels and k not in model.controls.absorbed
    ]
    if references:
        notes.append(f"Levels are compared with a reference: {_listed(references, _MOST_NOTES)}.")
    if factors := [inputs[k] for k in model.controls.absorbed]:
        listed = _listed(
            [f"{given.name} ({len(given.levels or ()):,} levels)" for given in factors]
        )
        notes.append(f"Fixed effects are absorbed for {listed}.")
    if model.inference and (scale := model.inference.log_odds_scale) < 1:
        notes.append(
            f"Fixed effects inflate a logit's log-odds, so those behind the odds ratios and the "
            f"controls' coefficients are multiplied by {scale:.3f}, from the conditional "
            f"likelihood."
        )
    if absorbed := [column_name(names, j) for j in result.absorbed]:
        notes.append(f"Absorbed by the fixed effects, so without an estimate: {_listed(absorbed)}.")
    return notes


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _gap_notes(result: Result, label: Callable[[int], str]) -> list[str]:
    model, gaps, notes = result.model, result.gaps, []
    codes = [
        f"{code.value:.10g} in {label(code.first)}"
        + (f" and {_count(code.columns - 1, 'more column')}" if code.columns > 1 else "")
        for code in gaps.codes
    ]
    codes += [f"{value:.10g} in a control" for value in np.unique(model.controls.codes.values)]
    if codes:
        notes.append(f"Read as codes for a missing value: {_listed(codes)}." + _OWN_CODES)
    elif result.wild_cells:
        cells = _listed([f"row {cell.row} ({label(cell.column)})" for cell in result.wild_cells])
        notes.append(f"Left out for a value far outside its column's range: {cells}.")
    if gaps.cells:
        filled = [
            f"{n:,} in {label(j)}" for j, n in zip(model.variables, gaps.filled, strict=False) if n
        ]
        how = (
            "from the other variables"
            + ", and their rows down-weighted" * model.imputation.corrected
            if model.imputation
            else "with the column's mean"
        )
        notes.append(
            f"X has {_count(gaps.cells, 'missing value')} in {_count(gaps.columns, 'column')}. "
            + (
                f"Those in the selected variables were imputed {how}: {_listed(filled)}."
                if filled
                else "None is in a selected variable."
            )
        )
    if model.gaps and len(model.gaps.shifted):
        columns = model.layout.owners(model.support[model.gaps.shifted])
        shifts = zip(columns, model.control_coefs[model.control_count :], strict=True)
        listed = _listed([f"{label(j)} ({shift:+.3g})" for j, shift in shifts])
        notes.append(
            f"Being missing predicts the response, so it has a coefficient of its own: {listed}."
        )
    if gaps.left_out:
        notes.append(f"Left out for a missing value in a control: {_count(gaps.left_out, 'row')}.")
    return notes


def _notes(result: Result, names: Names, several: bool) -> list[str]:
    model, findings, label = result.model, result.findings, partial(column_name, names)
    notes = []
    if len(model.support) == 0:
        notes.append("No variable was selected, so the link is a constant.")
    if result.averaged:
        members = ", ".join(f"{own.name} ({own.weight:.2f})" for own in result.averaged)
        notes.append(
            f"This is an average of fits, with weights chosen on held-out rows: {members}."
        )
    if model.inference is None:
        notes.append(NO_STANDARD_ERRORS)
    elif result.data_chose_support and len(model.support):
        notes.append("Intervals and p-values are conditional on the selected set." + _SPLITTING)
    if model.inference is not None:
        if not model.straight:
            notes.append(
                "The link is curved, so a variable can matter though its average effect is zero. "
                "Its p-value tests whether it matters at all."
            )
        elif model.traits.ratio_name and model.traits.separable and len(model.support):
            notes.append("A variable's p-value is that of its ratio, and t that of its effect.")
        notes += _error_notes(result, names)
    logs = {
        entry_names(model, own, names)[log.entry] for own in model.indices for log in own.logged
    }
    if logs:
        notes.append(
            f"Skewed columns enter an index as {_listed(sorted(logs), _MOST_NOTES)}. Effects are "
            "for the columns themselves."
        )
    notes += _category_notes(result, names)
    notes += (
        _set_notes(findings.credible, label)
        if findings.credible
        else _stand_in_notes(result, label)
    )
    if findings.leftover:
        columns = _listed([label(j) for j in findings.leftover])
        advice = _CLASSIFIER if model.loss == "log_loss" else _REGRESSOR
        notes.append(
            f"The residuals may depend on {columns}, but no further index passed the entry test."
            if several
            else f"One index is not enough: the residuals still depend on {columns}."
            + advice * model.traits.separable
        )
    if findings.background is not None:
        notes.append(
            "Selection and errors allow for a polygenic background, which R-squared and "
            "predictions leave out."
        )
    if result.detected:
        notes.append(_DETECTED[result.detected])
    notes += _gap_notes(result, label)
    if result.capped:
        notes.append("The search stopped at its limit on variables while the fit was improving.")
    if not result.converged:
        notes.append(f"{failure(result)} Its estimates are approximate.")
    return notes


def notes_on(result: Result, names: Names, classes: list[str], several: bool) -> list[str]:
    """`several` says whether further indices were looked for."""
    by_class = [_notes(own, names, several) for own in result.by_class]
    if not classes:
        return by_class[0]
    shared = [note for note in by_class[0] if all(note in own for own in by_class)]
    notes = [
        "Each class has its own model against the rest, and its effects are that model's.",
        *shared,
    ]
    for label, own in zip(classes, by_class, strict=True):
        notes += [f"{label}: {note}" for note in own if note not in shared]
    return notes
