"""The look that all figures share, and the kinds of plot that several analyses draw."""
