"""From a source to a result: rank its blocks in threads, measure each, and merge."""
