"""Rankscope and its peers on each workload.

Each takes the data's folder, does its imports and loads its arrays, and returns the call to time.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Answer = dict[str, float]
Call = Callable[[], Answer]

KS = (1, 5, 10)
MARCO_MEASURES = ("AP", "RR", "nDCG@10", "Recall@1000")
FEATURE_FILES = ("query", "gallery", "query_labels", "gallery_labels")
CURVE_CHECKS = (1, 100, 5000, 100_000)
TOP = 1000


def _features(folder: Path) -> list[Any]:
    return [np.load(folder / f"{name}.npy") for name in FEATURE_FILES]


def coco_rankscope(folder: Path) -> Call:
    from metrics import Matrix, Scoreboard

    scores, measures = np.load(folder / "scores.npy"), [f"Recall@{k}" for k in KS]
    return lambda: Scoreboard({"coco": Matrix(scores)}, measures, direction="both").flat()


def coco_argsort(folder: Path) -> Call:
    by_caption = np.load(folder / "scores.npy")
    by_image = np.ascontiguousarray(by_caption.T)  # such scripts are handed both matrices

    def first_rank(scores: Any, right: range) -> int:
        order = np.argsort(scores)[::-1]
        return min(int(np.flatnonzero(order == item)[0]) for item in right)

    def call() -> Answer:
        ranks = {
            "rows": [first_rank(s, range(n // 5, n // 5 + 1)) for n, s in enumerate(by_caption)],
            "columns": [first_rank(s, range(5 * n, 5 * n + 5)) for n, s in enumerate(by_image)],
        }
        return {
            f"coco/{d}/Recall@{k}": float(np.mean(np.less(ranks[d], k))) for d in ranks for k in KS
        }

    return call


def run_rankscope(folder: Path) -> Call:
    from metrics import Run, evaluate

    files = next(folder.glob("run.*")), next(folder.glob("qrels.*"))
    return lambda: evaluate(Run(*files), MARCO_MEASURES, "trec_eval").means


def run_pytrec_eval(folder: Path) -> Call:
    import pytrec_eval

    names = ("map", "recip_rank", "ndcg_cut_10", "recall_1000")
    suffix = next(folder.glob("run.*")).suffix
    read_qrels = json.load if suffix == ".json" else pytrec_eval.parse_qrel
    read_run = json.load if suffix == ".json" else pytrec_eval.parse_run

    def call() -> Answer:
        with (folder / f"qrels{suffix}").open() as qrels, (folder / f"run{suffix}").open() as run:
            evaluator = pytrec_eval.RelevanceEvaluator(read_qrels(qrels), names)
            queries = evaluator.evaluate(read_run(run)).values()
        means = [float(np.mean([query[name] for query in queries])) for name in names]
        return dict(zip(MARCO_MEASURES, means, strict=True))

    return call


def marco_ranx(folder: Path) -> Call:
    from ranx import Qrels, Run, evaluate

    def call() -> Answer:
        qrels = Qrels.from_file(str(folder / "qrels.txt"), "trec")
        run = Run.from_file(str(folder / "run.txt"), "trec")
        means = evaluate(qrels, run, ["map", "mrr", "ndcg@10", "recall@1000"])
        return dict(zip(MARCO_MEASURES, map(float, means.values()), strict=True))

    return call


def nus_wide_rankscope(folder: Path) -> Call:
    from metrics import Features, evaluate

    query, gallery, query_labels, gallery_labels = _features(folder)

    def call() -> Answer:
        source = Features(query, gallery, query_labels, gallery_labels, distance="hamming")
        result = evaluate(source, ["mAP"], curves="precision")
        curve = result.curves["precision"]["Precision"]
        return result.means | {f"P@{r}": curve[r - 1] for r in CURVE_CHECKS}

    return call


def nus_wide_loop(folder: Path, stable: bool = False) -> Call:
    query, gallery, query_labels, gallery_labels = (a.astype(np.float32) for a in _features(folder))

    def call() -> Answer:
        total, hits = 0.0, np.zeros(len(gallery))
        for code, labels in zip(query, query_labels, strict=True):
            distances = (len(code) - gallery @ code) / 2
            relevant = (gallery_labels @ labels > 0)[np.argsort(distances, stable=stable)]
            positions = np.flatnonzero(relevant) + 1
            total += float(np.mean(np.arange(1, len(positions) + 1) / positions))
            hits += relevant
        curve = hits.cumsum() / np.arange(1, len(hits) + 1) / len(query)
        return {"mAP": total / len(query)} | {f"P@{r}": curve[r - 1] for r in CURVE_CHECKS}

    return call


def dense_rankscope(folder: Path) -> Call:
    from metrics import Features, evaluate

    arrays = _features(folder)
    return lambda: evaluate(Features(*arrays), [f"mAP@{TOP}", f"P@{TOP}"]).means


def dense_faiss(folder: Path) -> Call:
    import faiss

    query, gallery, query_labels, gallery_labels = _features(folder)

    def call() -> Answer:
        faiss.normalize_L2(query)
        faiss.normalize_L2(gallery)
        index = faiss.IndexFlatIP(gallery.shape[1])
        index.add(gallery)
        relevant = gallery_labels[index.search(query, TOP)[1]] == query_labels[:, None]
        precision = relevant.cumsum(axis=1) / np.arange(1, TOP + 1)
        average = (precision * relevant).sum(axis=1) / np.maximum(relevant.sum(axis=1), 1)
        return {f"mAP@{TOP}": average.mean(), f"P@{TOP}": relevant.mean()}

    return call


def dense_product(folder: Path) -> Call:
    query, gallery, _, _ = _features(folder)

    def call() -> Answer:
        query @ gallery.T
        return {}

    return call
