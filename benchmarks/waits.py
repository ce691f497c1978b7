"""Where people wait, apart from one large evaluation: ``python -m benchmarks.waits``."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import psutil

from metrics import Features, Run, Scoreboard, runs
from metrics.results import Results
from tests.browser.driver import DASHBOARD, open_browser, serving

from .contenders import FEATURE_FILES
from .workloads import ROOT, WORKLOADS

_RUNS, _QUERIES, _DEPTH, _JUDGED = 37, 200, 1000, 215


def _best(call: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(call, number=number, repeat=3)) / number


def a_new_k() -> None:
    """With the measures, curves and ranks that the dashboard asks for."""
    for name, distance in (("nus-wide", "hamming"), ("dense", "cosine")):
        query, gallery, *labels = (WORKLOADS[name].folder() / f"{n}.npy" for n in FEATURE_FILES)
        source = Features(query, gallery, labels[0], labels[1], distance=distance)
        board: Results = Scoreboard({name: source}, "P@1")
        board = board.changed(measures=(), curves=("precision", "recall"), ranks=True)
        for ks in ((20,), (1000,), (50, 500, 999)):
            seconds = timeit.timeit(partial(board.changed, ks=ks), number=1)
            print(f"K = {ks} on {name}: {seconds:.2f} s")


def many_runs() -> None:
    """In the shape of TREC DL 2019, with every query judged."""
    random = np.random.default_rng(0)
    qrels = {
        query: dict(enumerate(random.integers(4, size=_JUDGED).tolist()))
        for query in range(_QUERIES)
    }
    systems = {
        f"run{n}": Run({q: random.permutation(3 * _DEPTH)[:_DEPTH].tolist() for q in qrels}, qrels)
        for n in range(_RUNS)
    }

    def shown(count: int, measures: str | None) -> None:
        board = Scoreboard(dict(list(systems.items())[:count]), measures)
        board.table(), board.notes

    usual, few, one = (
        _best(partial(shown, *case)) for case in ((_RUNS, None), (9, None), (_RUNS, "nDCG@10"))
    )
    print(f"{_RUNS} runs: {usual:.2f} s, {usual / few:.1f}× 9 runs, {usual / one:.1f}× one measure")


def one_query() -> None:
    seconds = _best(partial(runs.mrr, ["a", "b", "c"], {"b": 1}), 1000)
    print(f"runs.mrr on three documents: {1000 * seconds:.3f} ms")


def the_first_plot() -> None:
    signs = {"answers": "body", "table": "table", "plot": ".scatterlayer .trace"}
    with open_browser() as browser:
        for _ in range(3):
            page, start = browser.new_page(), time.perf_counter()  # with nothing in its cache
            with serving(DASHBOARD, ROOT) as address:
                page.goto(f"{address}/features?example=1", wait_until="commit")
                print("From starting the server:", end="")
                for title, sign in signs.items():
                    page.wait_for_function("s => document.querySelector(s)", arg=sign, polling=50)
                    print(f"  {title} {time.perf_counter() - start:.1f} s", end="")
                server, rest = _processor_seconds()
                print(f"  (the server worked {server:.1f} s, the page {rest:.1f} s)")
            page.context.close()


def _processor_seconds() -> tuple[float, float]:
    """Of the server, and of the browser's busiest page."""
    children = psutil.Process().children(recursive=True)
    server, page = (
        max(sum(one.cpu_times()[:2]) for one in children if word in " ".join(one.cmdline()))
        for word in ("streamlit", "--type=renderer")
    )
    return server, page


if __name__ == "__main__":
    for benchmark in (a_new_k, many_runs, one_query, the_first_plot):
        benchmark()
