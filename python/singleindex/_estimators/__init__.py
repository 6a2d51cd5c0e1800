"""The public estimators and functions: short compositions of the stages."""
