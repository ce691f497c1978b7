import gzip

import numpy as np
import psutil
import pytest

from metrics import InputError, Matrix, Run, analysis, evaluate, memory

MEGABYTE = 1 << 20


@pytest.fixture
def leave(monkeypatch):
    """Set the budget so that about this many megabytes are free."""

    def set_budget(megabytes):
        memory.give_back()
        held = psutil.Process().memory_info()
        used = (held.rss - getattr(held, "shared", 0)) // MEGABYTE
        monkeypatch.setenv(memory.VARIABLE, str(used + megabytes))

    return set_budget


def test_room_that_is_promised_cannot_be_had_twice(leave):
    leave(1000)
    with memory.reserved("One", 700 * MEGABYTE), pytest.raises(InputError, match="Two needs about"):
        memory.check_room("Two", 700 * MEGABYTE)
    with memory.reserved("Two", 700 * MEGABYTE):
        assert memory.room() / MEGABYTE == pytest.approx(300, abs=100)


def test_reading_unpacking_ranking_and_listing_are_refused(leave, save):
    text = b"q Q0 d 1 1 s\n" * 2_000_000
    plain, packed = save("run", text), save("run.gz", gzip.compress(text, 1))
    source = Matrix(np.eye(2000, dtype=np.float32))
    leave(50)
    for work, refusal in (
        (lambda: Run(plain, {"q": ["d"]}), "Reading run needs"),
        (lambda: Run(packed, {"q": ["d"]}), "Unpacking run.gz needs"),
        (lambda: evaluate(source), "Evaluating scores needs"),
        (lambda: analysis.hubs(source, 2000), "Listing the results of scores needs"),
    ):
        with pytest.raises(InputError, match=f"{refusal}.*raise RANKSCOPE_MEMORY_MB"):
            work()
    assert evaluate(Matrix(np.eye(3)), "Recall@1").means == {"Recall@1": 1}
