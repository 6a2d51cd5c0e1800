from __future__ import annotations

__all__: list[str] = ["has_avx2"]

def has_avx2() -> bool: ...
