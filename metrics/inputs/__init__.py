"""From a heap of files to systems: guess each part's role, and put together those that belong."""
