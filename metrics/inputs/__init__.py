"""From a heap of files to systems: their roles, and how they fit together."""
