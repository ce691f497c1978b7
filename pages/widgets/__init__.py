"""The controls and displays that pages and tabs share."""
