"""One module for each file format. ``registry.py`` lists them."""
