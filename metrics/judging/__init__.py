"""Judging sets: their storage, a model as judge, and its audit."""
