"""Judging sets: their storage, the people and the model that judge them, and the audit."""
