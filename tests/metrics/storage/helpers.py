import numpy as np

from metrics import Scoreboard
from metrics.inputs.description import Inputs
from metrics.inputs.given import inputs_in
from metrics.io.files import File
from metrics.results import results_of
from metrics.settings import Settings
from metrics.storage import evaluations, named
from tests import samples

ME = "my browser"
QRELS = b"q1 0 a 1\nq2 0 b 1\n"
RUN = b"q1 Q0 a 1 2 s\nq1 Q0 b 2 1 s\nq2 Q0 a 1 2 s\nq2 Q0 b 2 1 s\n"  # hits at ranks 1 and 2


def described(kind, files):
    held = [
        File(name, samples.npy(data) if isinstance(data, np.ndarray) else data)
        for name, data in files.items()
    ]
    return Inputs(kind, tuple(one for file in held for one in inputs_in(file)))


def board_of(inputs):
    settings = Settings(ks=(1,), measures=("Recall@1",))
    return Scoreboard._of(results_of(inputs.sources(), settings, inputs))


def keep(files, kind="runs", family=None, owner=ME):
    description = evaluations.Description.of(described(kind, files))
    return evaluations.keep(description, family or evaluations.new_id(), owner)


def save(name, files, kind="runs", **choices):
    named.save(keep(files, kind), name, "", board_of(described(kind, files)), choices, ME)
    return named.saved_evaluations(ME)[0]


def stored(home):
    return sorted(path.read_bytes() for path in (home / "uploads").glob("*"))
