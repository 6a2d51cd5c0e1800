"""The monotone transform through which a skewed column may enter an index."""

from dataclasses import dataclass

from .._native import core
from .._types import Floats


@dataclass(frozen=True)
class Logarithm:
    """sign * log(sign * x + shift), and its tangent where the argument is under `floor`."""

    sign: float
    shift: float
    floor: float

    @staticmethod
    def of(values: Floats) -> "Logarithm | None":
        """None unless the values are skewed."""
        found = core.find_logarithm(values)
        return None if found is None else Logarithm(*found)

    def __call__(self, x: Floats, derivative: int = 0) -> Floats:
        return core.logarithm(x, self.sign, self.shift, self.floor, derivative)

    def text(self, name: str) -> str:
        # Enough digits to show the least argument.
        shift = f"{self.shift:.{len(str(int(abs(self.shift) / self.floor))) + 2}g}"
        if self.sign < 0:
            return f"-log({shift} - {name})"
        sign = " - " if self.shift < 0 else " + "
        return f"log({name}{sign}{shift.lstrip('-')})" if self.shift else f"log({name})"


#: By term.
Logarithms = dict[int, Logarithm]


def transformed(values: Floats, terms: list[int], logs: Logarithms) -> Floats:
    """From one column of values for each term."""
    if logs:
        values = values.copy()
        for k, term in enumerate(terms):
            values[:, k] = logs[term](values[:, k]) if term in logs else values[:, k]
    return values
