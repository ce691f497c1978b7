from pages.state.page_state import PageState
from pages.tabs.results import show_results
from pages.widgets.files import require_files

state = PageState.of("matrix")
factors = require_files(
    state,
    "Drop one or more matrices, and the ground truth unless it is the diagonal or consecutive "
    "captions",
    {
        "Scores: a row for each query (.npy, .npz, .mat, CSV, JSON, …)": (
            "0.91, 0.80, 0.12, 0.33, 0.08, 0.21\n"
            "0.15, 0.42, 0.77, 0.69, 0.31, 0.05\n"
            "0.27, 0.09, 0.64, 0.18, 0.58, 0.83"
        ),
        "Ground truth, optional: the right columns of each row, from 0": (
            "[[0, 1],\n [2, 3],\n [4, 5]]"
        ),
    },
)

show_results(state, factors)
