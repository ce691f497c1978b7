from pages.state.page_state import PageState
from pages.tabs.results import show_results
from pages.widgets.files import require_files

state = PageState.of("runs")
factors = require_files(
    state,
    "Drop the qrels and one or more runs",
    {
        "A run: query, Q0, document, rank, score, name (or CSV, JSON, a RAG log, …)": (
            "q1 Q0 d7 1 12.4 bm25\nq1 Q0 d2 2 11.9 bm25\nq2 Q0 d5 1 14.1 bm25"
        ),
        "Qrels: query, 0, document, grade (or BEIR's TSV, JSON, …)": (
            "q1 0 d2 3\nq1 0 d9 1\nq2 0 d5 1"
        ),
    },
)
show_results(state, factors)
