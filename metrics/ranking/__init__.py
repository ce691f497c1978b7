"""From scores to hits: where each query's judged items landed, and what they tied with."""
