import json
import os
import signal
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from distributed import LocalCluster
from pandas.testing import assert_frame_equal

import metrics
from metrics.cli.main import main
from metrics.engine import cluster as on_dask

MEASURES = ["AP", "nDCG@10", "MedianRank"]


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def files(save):
    random = np.random.default_rng(3)
    query, gallery = random.normal(size=(8000, 8)), random.normal(size=(300, 8))
    np.savez("vectors.npz", q=query, g=gallery.T)
    labels = [save(f"{n}.npy", v[:, :2].argmax(axis=1)) for n, v in enumerate([query, gallery])]
    return "vectors.npz:q", metrics.read("vectors.npz:g", transpose=True), *labels


def assert_identical(result, expected):
    assert (result.means, result.notes) == (expected.means, expected.notes)
    assert_frame_equal(result.per_query, expected.per_query, check_exact=True)
    assert_frame_equal(result.curves["precision"], expected.curves["precision"], check_exact=True)


@pytest.mark.parametrize("distance", ["cosine", "hamming"])
def test_a_cluster_gives_identical_numbers(cluster, files, distance):
    def result(**where):
        source = metrics.Features(*files, distance=distance)
        return metrics.evaluate(source, MEASURES, curves="precision", **where)

    assert_identical(result(scheduler=cluster.scheduler_address), result())


def test_also_when_a_worker_dies_midway(cluster, files):
    killed = []

    def kill(done):
        if done > 0.2 and not killed:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    address = cluster.scheduler_address
    results = [
        metrics.evaluate(metrics.Features(*files), MEASURES, curves="precision", **where)
        for where in ({"scheduler": address, "progress": kill}, {})
    ]
    assert killed != [cluster.workers[0].pid]
    assert_identical(*results)


def test_the_command_line_in_both_directions(cluster, save):
    scores = save("scores.npy", np.array([[1.0, 2.0], [0.0, 3.0]]))
    words = ["matrix", scores, "--direction=both", "-m", "Recall@1", "--format=json"]
    output = CliRunner().invoke(
        main, [*words, "--distances", "--scheduler", cluster.scheduler_address]
    )
    means = [result["means"] for result in json.loads(output.stdout)["results"]]
    assert means == [{"Recall@1": 0.5}, {"Recall@1": 0.0}]


def test_workers_read_the_files_themselves_and_notice_a_change(cluster, save):
    source = metrics.Run(save("run.json", {"q": ["a", "b"]}), save("qrels.json", {"q": ["b"]}))
    assert metrics.evaluate(source, "RR", scheduler=cluster.scheduler_address).means == {"RR": 0.5}
    source = metrics.Run(save("other.json", {"q": ["a", "b"]}), "qrels.json")
    save("other.json", {"q": ["b"]})
    with pytest.raises(metrics.InputError, match=r"other\.json, or another one"):
        metrics.evaluate(source, "RR", scheduler=cluster.scheduler_address)


@pytest.mark.parametrize(
    ("module", "said"),
    [("rankscope_is_absent", "cannot import Rankscope"), ("metrics.version", "has Rankscope")],
)
def test_a_cluster_without_this_rankscope_is_told_so(cluster, save, monkeypatch, module, said):
    monkeypatch.setattr(on_dask, "version", SimpleNamespace(__name__=module, __version__="0.0"))
    source = metrics.Matrix(save("s.npy", np.eye(2)))
    with pytest.raises(metrics.InputError, match=f"scheduler at .* {said}.* Install Rankscope 0.0"):
        metrics.evaluate(source, scheduler=cluster.scheduler_address)


def test_objects_and_wrong_addresses_are_refused(save):
    with pytest.raises(metrics.InputError, match="scores was given as an object"):
        metrics.evaluate(metrics.Matrix(np.eye(2)), scheduler="nothing://")
    with pytest.raises(metrics.InputError, match="No Dask scheduler answers"):
        metrics.evaluate(metrics.Matrix(save("s.npy", np.eye(2))), scheduler="nothing://")
