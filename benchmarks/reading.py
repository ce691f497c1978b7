"""Workloads in which reading the files is most of the work: their data and their contenders."""

import json
from pathlib import Path

import numpy as np

from .contenders import MARCO_MEASURES, Answer, Call

_SEED = 0


def json_run(folder: Path, scale: int) -> None:
    """As BEIR saves it: 1,000 documents for each of 3,000 queries, not in the order of scores."""
    random, depth = np.random.default_rng(_SEED), 1000
    qrels = {}
    with (folder / "run.json").open("w") as run:
        for query in range(3000 * scale):
            docs = [f"doc{n}" for n in random.choice(2_681_468, depth, replace=False)]
            scores = random.normal(0.6, 0.05, depth).astype(np.float32)
            ranks = np.exp(random.uniform(0, 6, 2)).astype(int)
            qrels[f"test{query}"] = {docs[at]: 1 for at in np.argsort(-scores)[ranks - 1]}
            scored = json.dumps(dict(zip(docs, scores.tolist(), strict=True)))
            run.write(f'{", " if query else "{"}"test{query}": {scored}')
        run.write("}")
    (folder / "qrels.json").write_text(json.dumps(qrels))


def json_rankscope(folder: Path) -> Call:
    from metrics import Run, evaluate

    files = folder / "run.json", folder / "qrels.json"
    return lambda: evaluate(Run(*files), MARCO_MEASURES, "trec_eval").means


def json_pytrec_eval(folder: Path) -> Call:
    import pytrec_eval

    names = ("map", "recip_rank", "ndcg_cut_10", "recall_1000")

    def call() -> Answer:
        with (folder / "qrels.json").open() as qrels, (folder / "run.json").open() as run:
            evaluator = pytrec_eval.RelevanceEvaluator(json.load(qrels), names)
            queries = evaluator.evaluate(json.load(run)).values()
        means = [float(np.mean([query[name] for query in queries])) for name in names]
        return dict(zip(MARCO_MEASURES, means, strict=True))

    return call
