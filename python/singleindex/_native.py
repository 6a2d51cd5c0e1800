"""Chooses the compiled core for this processor."""

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from . import _cpu

_forced = os.environ.get("SINGLEINDEX_BASELINE", "0") not in ("", "0")
instruction_set = "avx2" if _cpu.has_avx2() and not _forced else "baseline"

if TYPE_CHECKING:
    from . import _core_baseline as core
else:
    core = import_module(f"._core_{instruction_set}", __package__)

__all__ = ["bare_family", "core", "instruction_set", "rebuild"]


@cache
def bare_family(loss: str) -> core.Family:
    """Without a response: for its traits and its mean."""
    return core.make_family(loss, [], [])


def rebuild(name: str, fields: dict[str, object]) -> object:
    """Unpickles one of the core's records, with this process's own core."""
    return getattr(core, name)(**fields)
