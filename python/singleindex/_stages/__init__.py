"""The steps that estimators compose: screen, select, refine."""
