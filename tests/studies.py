"""A small study as a folder: two datasets, two methods, three epochs and two seeds."""

import io
import zipfile
from itertools import product

import numpy as np

SIZES = {"small": 4, "large": 12}
METHODS, EPOCHS, SEEDS = ("bm25", "dense"), (1, 2, 10), (0, 1)


def ranks(dataset, method, epoch, seed):
    """Of each query's one relevant document. Dense at epoch 2 is the best by far."""
    random = np.random.default_rng([SIZES[dataset], len(method), epoch, seed])
    low, high = (4, 9) if method == "bm25" else (1, 3) if epoch == 2 else (2, 5)
    return random.integers(low, high, SIZES[dataset])


def mrr(dataset=tuple(SIZES), method=METHODS, epoch=EPOCHS, seed=SEEDS):
    """Of each system with these values."""
    values = [one if isinstance(one, tuple) else (one,) for one in (dataset, method, epoch, seed)]
    return np.array([np.mean(1 / ranks(*where)) for where in product(*values)])


def files():
    found = {}
    for dataset, size in SIZES.items():
        found[f"study/{dataset}/qrels.txt"] = [f"q{n} 0 {dataset} 1" for n in range(size)]
        for method, epoch, seed in product(METHODS, EPOCHS, SEEDS):
            found[f"study/{dataset}/{method}_epoch{epoch}_seed{seed}.run"] = [
                f"q{n} Q0 {dataset if at == rank else at} {at} {-at} x"
                for n, rank in enumerate(ranks(dataset, method, epoch, seed))
                for at in range(1, 10)
            ]
    return {name: "\n".join(lines).encode() for name, lines in found.items()}


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files().items():
            archive.writestr(name, data)
    return stream.getvalue()


def written(folder):
    for name, data in files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / "study"
