"""Studies of accuracy and speed. Run one with `python -m bench.NAME`."""
