"""Runs the command line as `python -m singleindex`."""

from ._cli.main import main

main()
