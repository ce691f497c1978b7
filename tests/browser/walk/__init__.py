"""A seeded random walk through the dashboard, in a real browser.

After each step, every control in sight must show what the user last chose, and the summary, when
in sight, what ``metrics.evaluate`` gives for those choices.

To add a feature to the walk, put a module in ``features/`` with a list of ``CONTROLS``, of
``STEPS``, or both. ``screen.py`` alone knows how the table and the widgets are drawn.
"""
