"""Whatever a pickle holds, nothing is run, and the answer is data or a message."""

import os
import pickle
import random
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metrics import InputError
from metrics.io.files import File
from tests import samples

from .test_pickles import BASE, PROTOCOLS, WRITTEN, parts


class Call:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def as_pytorch(pickled, **storages):
    stored = {f"a/data/{key}": data for key, data in storages.items()}
    return samples.zipped({"a/data.pkl": pickled, "a/version": "3", **stored})


def tensor(offset, shape, strides, count=24, kind="Float"):
    def numbers(values):
        return "(" + "".join(f"I{value}\n" for value in values) + "t"

    storage = f"(Vstorage\nctorch\n{kind}Storage\nVk\nVcpu\nI{count}\ntQ"
    place = f"I{offset}\n{numbers(shape)}{numbers(strides)}"
    pickled = f"ctorch._utils\n_rebuild_tensor_v2\n({storage}{place}I00\n}}tR."
    return as_pytorch(pickled, k=BASE.tobytes())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_other_names_are_passed_over_and_create_nothing(tmp_path, protocol):
    target = str(tmp_path / "made")
    traps = {
        "open": Call(open, (target, "w")),
        "mkdir": Call(os.mkdir, (target,)),
        "exec": Call(exec, (f"open({target!r}, 'w')",)),
        "numpy.save": Call(np.save, (target, [1])),
        "pathlib|getattr": Call(Path.touch, (Path(target),)),
        "loads": Call(pickle.loads, (pickle.dumps(Call(os.mkdir, (target,))),)),
        "numpy.memmap": Call(np.memmap, (target, "u1", "w+", 0, (1,))),
        "numpy.ndarray": Call(np.ndarray, ((1,), "O", b"12345678")),
    }
    for name, trap in traps.items():
        pickled = pickle.dumps({"scores": BASE, "trap": trap}, protocol)
        for data in (pickled, as_pytorch(pickled)):
            found = parts(data)
            assert list(found) == ["scores"]
            assert re.search(rf"trap \(.*({name})", found["scores"].notes[0])
        with pytest.raises(InputError, match=rf"({name}).*np\.save"):
            parts(samples.npy(np.array([trap])))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"cthis\ns\n.", "this.s"),
        (b"(ithis\ns\n.", "this.s"),
        (b"\x80\x04Vtorch\nVFloatStorage.__init__\n\x93.", "FloatStorage.__init__"),
        (b"\x80\x02\x82\x01.", "extension code"),
        (b"\x80\x02cnumpy\nndarray\n)\x81.", "only numpy.ndarray"),
        (b"c_codecs\nencode\n(Va\nVrot13\ntR.", "a single value"),
        (b"cnumpy\ndtype\n}b.", "damaged"),
        ((WRITTEN / "model.pt").read_bytes(), "torch.nn.modules.linear.Linear"),
        (pickle.dumps(pd.DataFrame({"a": [1]})), "pandas.*to_parquet"),
    ],
    ids=range(9),
)
def test_other_ways_to_name_code(data, message):
    with pytest.raises(InputError, match=message):
        parts(data)
    assert "this" not in sys.modules


def test_a_tensor_stays_inside_its_storage():
    assert parts(tensor(18, (2, 3), (3, 1)))[""].content.tolist() == [[18, 19, 20], [21, 22, 23]]
    for data, message in [
        (tensor(19, (2, 3), (3, 1)), "overruns"),
        (tensor(0, (5, 6), (6, 1)), "overruns"),
        (tensor(0, (3, 3), (2**62, 2**62)), "overruns"),
        (tensor(0, (4, 6), (-6, 1)), "whole number from 0"),
        (tensor(-1, (4, 6), (6, 1)), "whole number from 0"),
        (tensor(0, (5, 6), (6, 1), count=30), "overruns"),
        (tensor(0, (4, 6), (6, 1), kind="Double"), "overruns"),
        (tensor(0, (10**6, 10**6), (0, 0)), "would unpack"),
        (tensor(0, (10**4, 10**4), (0, 0)), "times its size"),
        (tensor(0, (10**12, 0), (0, 0)), "would unpack"),
    ]:
        with pytest.raises(InputError, match=message):
            parts(data)


@pytest.mark.parametrize(
    ("shape", "kind", "data"),
    [((3,), "f4", b"1234"), ((3,), "O", [1]), ((1,), "O", b"12345678"), ((1,), "U1", b"\xff" * 4)],
)
def test_an_array_must_fit_its_values(shape, kind, data):
    state = (1, shape, np.dtype(kind), False, data)
    with pytest.raises(InputError, match="damaged"):
        parts(pickle.dumps(Call(*BASE.__reduce__()[:2], state)))


def test_what_takes_forever(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_MAX_PARSE_SECONDS", "2")
    with pytest.raises(InputError, match="ran out of time"):
        parts(b"\x80\x02})" + b"2\x86" * 100 + b"Ns.")


def test_what_unfolds_without_end():
    doubled, itself, many = [1], [], list(range(10**4))
    for _ in range(30):
        doubled = [doubled, doubled]
    itself.append(itself)
    for data, message in [
        (pickle.dumps(doubled), "would unpack"),
        (pickle.dumps(["x" * 10**5] * 10**5), "would unpack"),
        (pickle.dumps([np.zeros((300, 300))] * 10**5), "would unpack"),
        (pickle.dumps([Call(set, (many,)) for _ in range(10**4)]), "would unpack"),
        (pickle.dumps(itself), "holds itself"),
        (b"\x80\x02)" + b"\x85" * 10**5 + b".", "nested too deeply"),
        (b"\x80\x04\x8e" + b"\x7f" * 8 + b".", "not enough memory"),
        (pickle.dumps([10**5000]), "too many digits"),
        (pickle.dumps({f"x{n}": BASE for n in range(501)}), "RANKSCOPE_MAX_MEMBERS"),
    ]:
        with pytest.raises(InputError, match=message):
            parts(data)


def test_the_memory_budget_applies(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_MEMORY_MB", "1")
    with pytest.raises(InputError, match="memory budget"):
        parts(pickle.dumps([BASE] * 1000))


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        new = rng.choice([rng.randbytes(1), data[other : other + rng.randint(1, 12)], b"\xff"])
        data[at : at + rng.choice([len(new), len(new), 0, 3])] = new
    return bytes(data[: rng.randrange(1, len(data))] if rng.random() < 0.1 else data)


def test_damaged_files_give_data_or_a_message():
    """For a longer search, set FUZZ_ROUNDS and FUZZ_SEED."""
    rng = random.Random(int(os.environ.get("FUZZ_SEED", "0")))
    value = {"x": [BASE, BASE], "ids": np.array(["a"]), "run": {"q": {"d": np.float32(1)}}}
    sound = [pickle.dumps(value, protocol) for protocol in PROTOCOLS] + [samples.npy(value)]
    sound += [
        (WRITTEN / name).read_bytes() for name in ("kinds.pt", "kinds_legacy.pth", "kinds.pkl")
    ]
    with zipfile.ZipFile(File("", sound[-3]).stream()) as archive:
        inside = {name: archive.read(name) for name in archive.namelist()}
    read = refused = 0
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", "20"))):
        # Zipped afresh, since a checksum would stop the damage before it reached the pickle.
        repacked = inside | {"kinds/data.pkl": mutated(inside["kinds/data.pkl"], rng)}
        for data in [samples.zipped(repacked), *(mutated(data, rng) for data in sound)]:
            try:
                found = parts(data)
            except InputError:
                refused += 1
                continue
            read += 1
            for part in found.values():
                repr(part.content).encode()
    assert read > 10
    assert refused > 10
