"""Chooses the variables, by the search or by a penalty, and fits them."""
