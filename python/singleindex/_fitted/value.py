"""The base of the fitted model's parts."""

import numpy as np


class Value:
    """A frozen dataclass whose arrays are frozen too."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                # One layout, so that products round alike before and after saving.
                value = np.array(value, order="C")
                value.flags.writeable = False
                vars(self)[name] = value
