"""From results to what people read: the scoreboard, its tables and figures, and explanations."""
