"""The inputs that can be ranked. Each turns its data into hits, a block of queries at a time."""
