"""The list of pages, and the look that they share."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from metrics.report.writers import table_style

_HERE = Path(__file__).resolve().parent


class PageEntry(NamedTuple):
    title: str
    icon: str
    gives: str = ""
    pictured: str = ""  # what its picture on Start shows


PAGES = {
    "start": PageEntry("Rankscope", ":material/home:"),
    "matrix": PageEntry(
        "Similarity matrix",
        ":material/grid_on:",
        "Recall@K in both directions, rSum and each query's rank, from a queries × gallery matrix.",
        "A grid of scores with the right answers framed, and the recall curves of two systems",
    ),
    "runs": PageEntry(
        "Runs and qrels",
        ":material/format_list_numbered:",
        "Recall@K, MRR and nDCG@K for each system, from ranked documents and relevance judgments.",
        "Three ranked lists with their relevant documents ticked, and a bar for the score of each",
    ),
    "features": PageEntry(
        "Features",
        ":material/scatter_plot:",
        "The precision@top-R plot and mAP, from embeddings or hash codes with labels or pairs.",
        "Points of three classes, a query's neighbourhood, and two precision curves",
    ),
    "judge": PageEntry(
        "Judge",
        ":material/gavel:",
        "An unjudged document counts as irrelevant, which punishes the system that finds new ones. "
        "Grade those that matter most, and see what it does to the scores.",
    ),
}


def page(name: str) -> StreamlitPage:
    entry = PAGES[name]
    script = _HERE.parent / f"{name}.py"
    return st.Page(
        script, title=entry.title, icon=entry.icon, url_path=name, default=name == "start"
    )


def picture(name: str) -> Path:
    return _HERE / f"{name}.svg"


def send_to(name: str) -> None:
    """Switch pages from a callback, which cannot do so itself."""
    st.session_state["site.next"] = name


def is_leaving() -> bool:
    return "site.next" in st.session_state


def sent_to() -> StreamlitPage | None:
    name = st.session_state.pop("site.next", None)
    return page(name) if name else None


def set_up() -> None:
    logo = str(_HERE / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide", initial_sidebar_state=300)
    st.logo(logo)
    styles = "".join(path.read_text("utf-8") for path in sorted(_HERE.glob("*.css")))
    st.html(f"<style>{table_style()}{styles}</style>")
