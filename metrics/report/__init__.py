"""From results to what people read: tables, figures, exports and the report."""
