"""Intervals and tests over per-query values. SciPy is slow to import, so each use imports it."""
