"""Summaries, plots and JSON. These only read a fitted model."""
