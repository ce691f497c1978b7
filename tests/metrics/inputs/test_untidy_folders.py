"""Sound folders, with litter in them and their files and fields renamed: right, or a question."""

import os
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from metrics import InputError, load

SIZE = 40


def first_is_right(scores, is_relevant):
    return np.mean(is_relevant[np.arange(len(scores)), scores.argmax(axis=1)])


def matrix_folder(rng):
    order = rng.permutation(SIZE) if rng.random() < 0.7 else np.arange(SIZE)
    is_relevant = np.eye(SIZE, dtype=bool)[order]
    systems = [rng.normal(size=(SIZE, SIZE)) + 2.5 * is_relevant for _ in range(rng.integers(1, 3))]
    files = {f"sim_{n}.npy": scores for n, scores in enumerate(systems)}
    if (order != np.arange(SIZE)).any():
        files |= [{"truth.npy": order}, {"truth.json": order[:, None].tolist()}][rng.integers(2)]
    return files, [first_is_right(scores, is_relevant) for scores in systems]


def features_folder(rng):
    centres, labels = rng.normal(size=(4, 16)), [rng.integers(0, 4, n) for n in (SIZE, 90)]
    query, gallery = (centres[own] + 1.5 * rng.normal(size=(len(own), 16)) for own in labels)
    scores = query @ (gallery / np.linalg.norm(gallery, axis=1, keepdims=True)).T
    names = "query_feat.npy", "gallery_feat.npy", "query_labels.npy", "gallery_labels.npy"
    files = dict(zip(names, (query, gallery, *labels), strict=True))
    return files, [first_is_right(scores, labels[0][:, None] == labels[1])]


def runs_folder(rng):
    prefix = rng.choice(["", "q"])
    queries = [f"{prefix}{n + 1}" for n in range(SIZE)]
    gold = rng.integers(100, 120, SIZE)

    def named(**fields):
        """Some fields lose their usual names."""
        return {
            name if rng.random() < 0.8 else f"field{'xyz'[n]}": v
            for n, (name, v) in enumerate(fields.items())
        }

    pairs = list(zip(queries, gold.tolist(), strict=True))
    files = [
        {"qrels.txt": "".join(f"{query} 0 {doc} 1\n" for query, doc in pairs)},
        {"qrels.json": {query: {doc: 1} for query, doc in pairs}},
        {
            "qrels.csv": pd.DataFrame(named(query_id=queries, doc_id=gold, grade=1)).to_csv(
                index=False
            )
        },
    ][rng.integers(3)]
    right = []
    for system in range(rng.integers(1, 3)):
        scores = rng.normal(size=(SIZE, 20)) + 2 * np.eye(20)[gold - 100]
        top = np.argsort(-scores)[:, :5]
        docs, values = top + 100, np.take_along_axis(scores, top, axis=1)
        table = pd.DataFrame(
            named(query_id=np.repeat(queries, 5), doc_id=docs.ravel(), score=values.ravel())
        )
        log = pd.DataFrame(named(query_id=queries, retrieved_ids=docs.tolist()))
        files |= [
            {
                f"run{system}.trec": "".join(
                    f"{q} Q0 {d} {n % 5 + 1} {s} t\n"
                    for n, (q, d, s) in enumerate(table.itertuples(index=False))
                )
            },
            {f"run{system}.csv": table.to_csv(index=False)},
            {f"run{system}.jsonl": log.to_json(orient="records", lines=True)},
        ][rng.integers(3)]
        right.append(np.mean(docs[:, 0] == gold))
    return files, right


def litter(rng):
    epochs = int(rng.choice([5, 12, 30, 100]))
    history = pd.DataFrame(
        {"epoch": range(1, epochs + 1), "loss": rng.random(epochs), "accuracy": rng.random(epochs)}
    )
    return {
        "config.yaml": "lr: 0.0001\nbatch_size: 64\nmodel: vit\n",
        "config.json": {"lr": 0.001, "bits": 16, "layers": [2, 2, 6], "name": "trial"},
        "args.pkl": pickle.dumps({"seed": 1, "dataset": "coco"}),
        "train.log": history.to_csv(sep=" ", header=False, index=False),
        "history.csv": history.to_csv(index=False),
        "nohup.out": "".join(
            f"Epoch {n}: the loss is now {loss:.3f}\n" for n, loss in enumerate(history["loss"])
        ),
        "losses.npy": history["loss"].to_numpy(),
        "curve.npy": history.to_numpy(),
        "seeds.txt": "1\n2\n3\n",
        "summary.json": {"bm25": {"ndcg": 0.41, "map": 0.3}, "dense": {"ndcg": 0.52, "map": 0.4}},
        "summary.csv": "name,accuracy,seconds\nbm25,0.4,12\ndense,0.5,80\n",
        "latencies.npy": rng.random(SIZE),
        "train.py": "import torch\n\nfor epoch in range(10):\n    step(epoch)\n",
        "plot.png": b"\x89PNG\r\n\x1a\n" + bytes(20),
        "empty.out": "",
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "25"))))
@pytest.mark.parametrize("folder", [matrix_folder, features_folder, runs_folder])
def test_litter_and_other_names_never_give_a_wrong_number(save, folder, seed):
    """For a longer search, set FUZZ_ROUNDS."""
    rng = np.random.default_rng(seed)
    files, right = folder(rng)
    has_usual_names = "field" not in str(files) and rng.random() < 0.6
    strays = {name: content for name, content in litter(rng).items() if rng.random() < 0.4}
    for number, (name, content) in zip(rng.permutation(99), (files | strays).items(), strict=False):
        is_renamed = not has_usual_names and rng.random() < 0.5
        save(f"study/{f'file{number}.' + name.rpartition('.')[2] if is_renamed else name}", content)
    path = shutil.make_archive("study", "zip", "study") if rng.random() < 0.3 else "study"
    direction = None if folder is runs_folder else "rows"
    try:
        outcome = sorted(load(path, measures=["P@1"], direction=direction).flat().values())
    except InputError as error:
        outcome = error.note
    if has_usual_names or isinstance(outcome, list):
        assert outcome == approx(sorted(right))
    else:
        assert outcome.remedies, outcome
