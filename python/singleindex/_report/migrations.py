"""Brings a document of an older format up to the next one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .._fitted.model import unit
from .codecs import Gappy

Document = dict[str, Any]


def _inference_from_format_1(model: Document) -> Document:
    inference = dict(model["inference"])
    freedom = inference["degrees_of_freedom"]
    for key, old in (("effects", "effect_stderr"), ("controls", "control_stderr")):
        stderr = inference.pop(old)
        inference[key] = {
            "stderr": stderr,
            "freedom": [freedom] * len(stderr),
            "identified": [True] * len(stderr),
            "correlation": None,
        }
    # It has no restricted test, so Wald's stands in: of the effect under a line or for a lone
    # variable, and else of the standardised coefficient.
    values, stderr = np.array(model["effects"], float), inference["effects"]["stderr"]
    if len(values) > 1 and len(model["link"]["coefs"]) > 2:
        values, stderr = (
            unit(np.multiply(model["coef"], model["scales"])),
            inference["std_coef_stderr"],
        )
    with np.errstate(all="ignore"):
        pvalues = 2 * special.stdtr(freedom, -np.abs(values / stderr))
    link = inference["link"] | {"knots": []}
    inference["index_root"] = [
        row[len(row) - len(values) :] for row in inference["covariance_root"]
    ]
    return inference | {"pvalues": Gappy().write(pvalues), "calibration": None, "link": link}


def _from_format_1(document: Document) -> Document:
    result = dict(document["result"])
    model = result["model"] = dict(result["model"])
    flags = model.pop("logistic"), result.pop("converged"), result.pop("capped")
    if any(type(flag) is not bool for flag in flags):
        raise ValueError("logistic, converged or capped is not true or false")
    logistic, converged, capped = flags
    model["loss"] = document["parameters"].get("loss", "log_loss" if logistic else "squared_error")
    if logistic != (model["loss"] == "log_loss"):
        raise ValueError("the model does not match its loss")
    # Format 1 knew of no other way to fail.
    result["stop_reason"] = "converged" if converged else "iteration_limit"
    result["detected"] = None
    model["bounds"] = [None, None]
    model["link"] = model["link"] | {"knots": []}
    result["findings"] = result["findings"] | {
        "single_index_pvalue": None,
        "linearity_pvalue": None,
        "confounders": {"columns": [], "dense_controls": []},
    }
    if model["inference"] is not None:
        if model["inference"]["cov_type"] == "repeats":
            model["inference"] = model["inference"] | {"cov_type": "cluster"}
            result["detected"] = "copies"
        model["inference"] = _inference_from_format_1(model)
    if result["search_path"] is not None:
        stop_reason = "max_features" if capped else "unknown"
        result["search_path"] |= {"proposer": "unknown", "stop_reason": stop_reason}
    return document | {"result": result, "class_type": None}


#: The first entry opens format 1.
MIGRATIONS: list[Callable[[Document], Document]] = [_from_format_1]
