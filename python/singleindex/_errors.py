"""Errors and warnings that cross between modules."""


class NonFiniteColumn(ValueError):
    """Raised with a column's position; the input layer turns it into a message with the name."""


class SearchLimitWarning(UserWarning):
    """A limit stopped the search while further variables were still improving the fit."""
