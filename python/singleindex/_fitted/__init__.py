"""The fitted model, and the inference that goes into it."""
