"""Brings a document of an older format up to the next one."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]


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
    if model["inference"] is not None and model["inference"]["cov_type"] == "repeats":
        model["inference"] = model["inference"] | {"cov_type": "cluster"}
        result["detected"] = "copies"
    if result["search_path"] is not None:
        stop_reason = "max_features" if capped else "unknown"
        result["search_path"] |= {"proposer": "unknown", "stop_reason": stop_reason}
    return document | {"result": result}


#: The first entry opens format 1.
MIGRATIONS: list[Callable[[Document], Document]] = [_from_format_1]
