"""What is run, against whom, and how closely the answers must agree."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import contenders, data

ROOT = Path(__file__).resolve().parents[1]
RANKSCOPE = "Rankscope"

_FEATURES = " ".join(f"--{n.replace('_', '-')} {n}.npy" for n in contenders.FEATURE_FILES)


@dataclass(frozen=True)
class Contender:
    prepare: Callable[[Path], contenders.Call]
    tolerance: float = 1e-12
    repeats: int = 3


@dataclass(frozen=True)
class Workload:
    write: Callable[[Path, int], None]
    command: str
    contenders: dict[str, Contender]

    def folder(self, scale: int = 1) -> Path:
        """Written on first use, and kept."""
        folder = ROOT / "build" / "benchmarks" / f"{self.write.__name__}-{scale}"
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            self.write(draft, scale)
            draft.rename(folder)
        return folder


WORKLOADS = {
    "coco": Workload(
        data.coco,
        "matrix scores.npy --direction both -m Recall@1 -m Recall@5 -m Recall@10",
        {
            RANKSCOPE: Contender(contenders.coco_rankscope),
            "an argsort a query": Contender(contenders.coco_argsort),
        },
    ),
    "marco": Workload(
        data.marco,
        "runs qrels.txt run.txt --preset trec_eval -m " + " -m ".join(contenders.MARCO_MEASURES),
        {
            RANKSCOPE: Contender(contenders.run_rankscope),
            "pytrec_eval": Contender(contenders.run_pytrec_eval),
            # It orders tied scores its own way. Its first call compiles.
            "ranx": Contender(contenders.marco_ranx, 1e-4, 2),
        },
    ),
    "json": Workload(
        data.json_run,
        "runs qrels.json run.json --preset trec_eval -m " + " -m ".join(contenders.MARCO_MEASURES),
        {
            RANKSCOPE: Contender(contenders.run_rankscope),
            "pytrec_eval": Contender(contenders.run_pytrec_eval),
        },
    ),
    "nus-wide": Workload(
        data.nus_wide,
        f"features {_FEATURES} --distance hamming -m mAP --curve precision --format csv",
        {
            RANKSCOPE: Contender(contenders.nus_wide_rankscope),
            # The usual sort leaves ties in any order, so only the stable one can agree exactly.
            "the usual loop": Contender(contenders.nus_wide_loop, 0.02),
            "with a stable sort": Contender(
                partial(contenders.nus_wide_loop, stable=True), repeats=1
            ),
        },
    ),
    "dense": Workload(
        data.dense,
        f"features {_FEATURES} -m mAP@1000 -m P@1000",
        {
            RANKSCOPE: Contender(contenders.dense_rankscope),
            # Single precision, rounded another way, swaps a few near ties.
            "FAISS": Contender(contenders.dense_faiss, 1e-6),
            "the bare product": Contender(contenders.dense_product),
        },
    ),
}
