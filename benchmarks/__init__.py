"""Timings on seeded data. docs/performance.md has the results."""
