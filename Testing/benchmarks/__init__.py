"""Timings of every feature through every interface. Run `python Testing/benchmark.py`."""
