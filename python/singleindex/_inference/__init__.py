"""Sandwich covariances, and checks of a fit."""
