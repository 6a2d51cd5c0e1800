"""Hands the matrix to the core, wherever its columns live."""
