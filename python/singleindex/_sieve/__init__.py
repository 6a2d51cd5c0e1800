"""The stages of Dong and Tu's estimator."""
