"""Figures of two systems, query by query."""

import pandas as pd

from metrics.report.comparison_figures import scatter_figure


def test_the_log_axes_of_ranks_name_their_ticks_in_full():
    gains = pd.DataFrame({"baseline": [1, 60], "system": [3, 20], "gain": [-2, 40]}, ["a", "b"])
    layout = scatter_figure(gains, "old", "new", "MeanRank").layout
    for axis in (layout.xaxis, layout.yaxis):
        assert (axis.type, list(axis.tickvals)) == ("log", [1, 2, 5, 10, 20, 50])
