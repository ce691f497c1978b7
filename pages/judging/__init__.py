"""The pieces of the Judge page."""
