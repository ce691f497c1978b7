"""The dashboard: one script for each page."""
