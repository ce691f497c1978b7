from pages.state.page_state import PageState
from pages.tabs.results import show_results
from pages.widgets.files import require_files

state = PageState.of("features")
factors = require_files(
    state,
    "Drop query and gallery features or hash codes, with their labels or with pairs as ground "
    "truth",
    {
        "Features: a row for each item, in files named like query_64.npy and gallery_64.npy": (
            " 1, -1,  1,  1\n-1, -1,  1, -1\n 1,  1, -1,  1"
        ),
        "Labels: a class for each item, or rows of 0 and 1, named like query_labels.txt": (
            "cat\ndog\ncat;dog"
        ),
    },
)

show_results(state, factors)
