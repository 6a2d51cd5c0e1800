"""Simulated genotypes in linkage, and PLINK files of them."""

from pathlib import Path
from typing import Any

import numpy as np

from .designs import Rng


def linked(rng: Rng, n: int, d: int, missing: float = 0.0) -> Any:
    """Each haplotype copies its last allele's uniform draw with chance 0.9. Missing is -127."""
    frequencies = rng.uniform(0.05, 0.5, d // 20 + 1).repeat(20)[:d]
    X, draws = np.empty((d, n), dtype=np.int8), rng.random((2, n), dtype=np.float32)
    for j in range(d):
        fresh = rng.random((2, n), dtype=np.float32)
        draws = np.where(fresh < 0.1, 10 * fresh, draws)
        X[j] = (draws < frequencies[j]).sum(axis=0)
        X[j, rng.integers(n, size=int(missing * n))] = -127
    return X.T


def write_plink(path: Path, X: Any, copies: int = 1) -> None:
    """Further copies of the columns have their rows shuffled."""
    (n, d), rng = X.shape, np.random.default_rng(0)
    codes = np.zeros((d, -(-n // 4) * 4), dtype=np.uint8)
    codes[:, :n] = np.array([3, 2, 0, 1], dtype=np.uint8)[np.where(X < 0, 3, X).T]
    packed = codes[:, ::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6
    with path.with_suffix(".bed").open("wb") as file:
        file.write(b"\x6c\x1b\x01" + packed.tobytes())
        for _ in range(copies - 1):
            file.write(
                packed[:, np.r_[rng.permutation(n // 4), n // 4 : packed.shape[1]]].tobytes()
            )
    total = d * copies
    snps = (f"{1 + 22 * j // total}\trs{j}\t0\t{1000 * j}\tA\tG\n" for j in range(total))
    path.with_suffix(".bim").write_text("".join(snps))
    path.with_suffix(".fam").write_text("".join(f"f{i} p{i} 0 0 1 -9\n" for i in range(n)))
