"""Evaluations that outlast a browser tab. docs/sharing.md says what is stored, and for how long."""
