"""Chooses the compiled core for this processor."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from . import _cpu

_forced = os.environ.get("SINGLEINDEX_BASELINE", "0") not in ("", "0")
instruction_set = "avx2" if _cpu.has_avx2() and not _forced else "baseline"

if TYPE_CHECKING:
    from . import _core_baseline as core
else:
    core = import_module(f"._core_{instruction_set}", __package__)

__all__ = ["core", "instruction_set"]
