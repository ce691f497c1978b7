"""Each job against its least work, or against a smaller one: ``python -m benchmarks.growth``."""

import tempfile
import timeit
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from metrics import Features, Matrix, Scoreboard
from metrics.results import Results, results_of
from metrics.settings import Settings

from .contenders import FEATURE_FILES
from .timing import time_command
from .workloads import WORKLOADS


def _best(call: Callable[[], object], repeats: int = 3) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeats))


def coco_in_reads(_: Path) -> None:
    scores = np.load(WORKLOADS["coco"].folder() / "scores.npy")
    read = _best(scores.max, 5)

    def recalls() -> Scoreboard:
        measures = [f"Recall@{k}" for k in (1, 5, 10)]
        return Scoreboard({"coco": Matrix(scores)}, measures, direction="both")

    def as_the_page() -> Results:
        settings = Settings(direction="both", curves=("precision", "recall"), ranks=True)
        return results_of({"coco": Matrix(scores)}, settings)

    for title, call in (("Recall@K both ways", recalls), ("all that the page shows", as_the_page)):
        seconds = _best(call)
        print(f"COCO, {title}: {seconds:.2f} s, {seconds / read:.1f} reads of the matrix")


def smaller_vectors(_: Path) -> None:
    query, gallery, *labels = (WORKLOADS["dense"].folder() / f"{n}.npy" for n in FEATURE_FILES)
    for measure in ("mAP@1000", "mAP"):
        systems = {"dense": Features(query, gallery, labels[0], labels[1])}
        start = timeit.default_timer()
        board = Scoreboard(systems, measure)
        search = timeit.default_timer() - start
        board.table("compression")
        seconds = timeit.default_timer() - start - search
        print(f"Smaller vectors, {measure}: {seconds:.1f} s, {seconds / search:.1f} plain searches")


def _growth(title: str, sizes: tuple[int, int], seconds_for: Callable[[int], float]) -> None:
    small, large = map(seconds_for, sizes)
    print(f"{title.format(sizes[1])}: {large:.1f} s, {large / small:.1f}× that of {sizes[0]:,}")


def _write_run(path: Path, rankings: list[list[int]]) -> str:
    results = (
        (q, rank, doc) for q, docs in enumerate(rankings) for rank, doc in enumerate(docs, 1)
    )
    path.write_text("".join(f"q{q} Q0 d{doc} {rank} {-rank} x\n" for q, rank, doc in results))
    return path.name


def many_runs(folder: Path) -> None:
    """Each has 100 results for 50 queries, and half of them are unjudged."""
    random = np.random.default_rng(0)
    grades = np.ndenumerate(random.integers(4, size=(50, 200)))
    (folder / "qrels.txt").write_text("".join(f"q{q} 0 d{d} {grade}\n" for (q, d), grade in grades))
    names = (f"{chr(97 + n // 26)}{chr(97 + n % 26)}x.run" for n in range(200))  # no grid
    runs = [
        _write_run(folder / name, [random.permutation(400)[:100].tolist() for _ in range(50)])
        for name in names
    ]

    def report(count: int) -> float:
        return time_command(["runs", "qrels.txt", *runs[:count], "--report", "r.html"], folder, 1)

    _growth("A report of {:,} runs", (20, 200), report)


def many_classes(folder: Path) -> None:
    def confusions(count: int) -> float:
        random = np.random.default_rng(0)
        for side in ("query", "gallery"):
            np.save(folder / f"{side}.npy", random.standard_normal((count, 8), dtype=np.float32))
            np.save(folder / f"{side}_labels.npy", np.arange(count))
        words = ["evaluate", *(f"{name}.npy" for name in FEATURE_FILES), "--analyse", "confusions"]
        return time_command([*words, "--report", "r.html"], folder, 1)

    _growth("Confusions of {:,} classes, as text and in a report", (2_000, 20_000), confusions)


def many_slices(folder: Path) -> None:
    def slices(count: int) -> float:
        random, queries = np.random.default_rng(0), range(3 * count)
        (folder / "qrels.txt").write_text("".join(f"q{q} 0 d0 1\n" for q in queries))
        topics = "".join(f"q{q},t{q // 3}\n" for q in queries)
        (folder / "attributes.csv").write_text(f"query,topic\n{topics}")
        for name in ("a.run", "b.run"):
            _write_run(folder / name, [random.permutation(5).tolist() for _ in queries])
        return time_command(["evaluate", ".", "--slice", "topic"], folder, 1)

    _growth("{:,} slices as text", (1_000, 10_000), slices)


def large_grid(folder: Path) -> None:
    def grid(count: int) -> float:
        random, study = np.random.default_rng(0), folder / str(count)
        centres, labels = random.choice([-1, 1], (5, 32)), np.arange(550) % 5
        for method, bits, seed in product(range(count // 4), (16, 32), (0, 1)):
            codes = centres[labels, :bits] * random.choice([-1, 1, 1, 1], (550, bits))
            (path := study / f"method{method}").mkdir(parents=True, exist_ok=True)
            np.savez(path / f"{bits}bit_seed{seed}", query=codes[:50], gallery=codes[50:])
        np.save(study / "query_labels.npy", labels[:50])
        np.save(study / "gallery_labels.npy", labels[50:])
        return time_command(["evaluate", "."], study, 1)

    _growth("A grid of {:,} files", (48, 480), grid)


if __name__ == "__main__":
    of_many = many_runs, many_classes, many_slices, large_grid
    for benchmark in (coco_in_reads, smaller_vectors, *of_many):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
