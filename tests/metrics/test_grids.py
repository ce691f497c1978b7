"""From a folder of experiments to factors, a leaderboard and a sweep."""

import shutil
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import metrics
from metrics.inputs.factors import proposed
from metrics.report import Layout, best_point, pivot_of, sweep_of
from tests.metrics.cli.running import document, run

SIZES = {"small": 4, "large": 12}


def ranks(dataset, method, seed):
    """Of the one relevant document of each query."""
    random = np.random.default_rng([len(dataset) + SIZES[dataset], len(method), seed])
    return random.integers(1, 3 if method == "dense" else 9, SIZES[dataset])


def mrr(*where):
    return np.mean(1 / ranks(*where))


@pytest.fixture
def study(save):
    for dataset, size in SIZES.items():
        save(f"study/{dataset}/qrels.txt", "".join(f"q{n} 0 {dataset} 1\n" for n in range(size)))
        for method, seed in product(("bm25", "dense"), range(3)):
            lines = [
                f"q{n} Q0 {dataset if at == rank else at} {at} {-at} x\n"
                for n, rank in enumerate(ranks(dataset, method, seed))
                for at in range(1, 10)
            ]
            save(f"study/{dataset}/{method}_seed{seed}.run", "".join(lines))
    return "study"


@pytest.mark.parametrize("packed", [False, True])
def test_each_dataset_has_its_own_judgments(study, packed):
    board = metrics.load(
        shutil.make_archive("all", "zip", study) if packed else study, measures="MRR"
    )
    assert board.pattern == "{dataset}/{method}_seed{seed}"
    assert not any(note.is_warning for note in board.notes)
    table = board.table().set_index(["dataset", "method", "seed"])["MRR"]
    assert table.to_dict() == {
        where: approx(mrr(*where)) for where in product(SIZES, ("bm25", "dense"), range(3))
    }


def test_a_cell_is_the_mean_over_what_is_not_shown(study):
    board = metrics.load(study, measures="MRR")
    seeds = [mrr("large", "dense", seed) for seed in range(3)]
    assert board.pivot("MRR", "method", "dataset").at["dense", "large"] == approx(np.mean(seeds))
    assert board.pivot("MRR", "method", "dataset", "std").at["dense", "large"] == approx(
        np.std(seeds, ddof=1)
    )
    both = (mrr("small", "bm25", 1) + mrr("large", "bm25", 1)) / 2
    assert board.pivot("MRR", "method", seed=1).at["bm25", "MRR"] == approx(both)


def test_datasets_count_equally_and_a_gap_stays_a_gap(study, tmp_path):
    for name in ("small/bm25_seed0", "small/dense_seed0", "small/dense_seed1", "small/dense_seed2"):
        (tmp_path / f"study/{name}.run").unlink()
    board = metrics.load(study, measures="MRR")
    small, large = (
        [mrr(name, "bm25", seed) for seed in seeds]
        for name, seeds in (("small", (1, 2)), ("large", range(3)))
    )
    means = board.pivot("MRR", "method")["MRR"]
    assert means["bm25"] == approx((np.mean(small) + np.mean(large)) / 2)
    assert np.isnan(means["dense"])
    assert np.isnan(board.pivot("MRR", "method", "dataset").at["dense", "small"])
    best = [place for place, cell in pivot_of(board, Layout()).cells.items() if cell.best]
    assert best == [(("dense",), ("large",))]


def test_a_difference_is_tested_over_the_seeds_or_else_the_queries(study):
    from metrics.analysis.cell_tests import cell_test

    board = metrics.load(study, measures="MRR")
    for only, sample in (((), "seeds"), ((("seed", ("0",)),), "queries")):
        pivot = pivot_of(board, Layout(only=only, baseline="bm25"))
        old, new = (pivot.cells[(method,), ("large",)] for method in ("bm25", "dense"))
        if sample == "seeds":
            sides = (
                [mrr("large", method, seed) for seed in range(3)] for method in ("dense", "bm25")
            )
            p = stats.ttest_ind(*sides, equal_var=False).pvalue
        else:
            p = stats.ttest_rel(*(1 / ranks("large", m, 0) for m in ("dense", "bm25"))).pvalue
        assert cell_test(old.rows, new.rows, "MRR").p_value == approx(p)
        assert (new.outcome == "better") == (p < 0.05)
        assert f"sample is the {sample}" in pivot.test


def test_the_command_shows_the_leaderboard_and_a_pattern_renames_its_factors(study):
    header = run(f"evaluate {study} -m MRR").stdout.splitlines()[0]
    assert header.split() == ["method", "large", "small", "Mean"]
    line = f"evaluate {study} -m MRR --pattern {{model}}_seed{{run}}.run --rows run --columns model"
    found = document(line)
    assert found["results"][0]["factors"] == {
        "system": "bm25_seed0",
        "model": "bm25",
        "run": 0,
        "dataset": "large",
    }
    assert found["leaderboard"][1]["mean"] == approx(
        (mrr("small", "dense", 0) + mrr("large", "dense", 0)) / 2
    )


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--pattern {a}.mat", "fits none of the paths"),
        ("--pattern {a", "not closed"),
        ("--pattern {a}_{a}", "twice"),
        ("--rows model", 'no factor "model"'),
        ("--rows method --columns method", "only once"),
        ("--only seed=7", 'No seed is "7"'),
        ("--baseline nobody", "none of the rows"),
    ],
)
def test_a_wrong_layout_says_why(study, more, message):
    outcome = run(f"evaluate {study} {more}")
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_an_odd_or_broken_file_is_named_and_the_rest_go_on(study, save):
    save("study/large/empty_seed0.run", "")
    save("study/large/stray_seed0.run", "other Q0 a 1 1 x\n")
    save("study/small/final.run", "q0 Q0 small 1 1 x\n")
    outcome = run(f"evaluate {study} -m MRR")
    assert outcome.exit_code == 0
    for name in ("empty_seed0.run is empty", "stray_seed0", "does not fit: final"):
        assert name in outcome.stderr.replace("small/final", "final")
    assert (
        run(
            "evaluate study/large/qrels.txt study/large/bm25_seed0.run study/large/stray_seed0.run"
        ).exit_code
        == 2
    )


def test_epochs_sort_as_numbers_and_the_best_is_named(save):
    save("sweep/qrels.json", {"q": ["a"]})
    for epoch in range(1, 12):
        save(f"sweep/run_epoch{epoch}.json", {"q": [*map(str, range(abs(epoch - 7))), "a"]})
    board = metrics.load("sweep", measures="MRR")
    assert board.pivot().index.tolist() == board.table()["epoch"].tolist() == list(range(1, 12))
    assert best_point(sweep_of(board, "epoch", Layout())) == "epoch 7 is best: MRR 1.0000."
    assert list(board.plot("sweep").data[0].y)[5:8] == [0.5, 1, 0.5]


@pytest.mark.parametrize("packed", [False, True])
def test_bundles_of_cross_modal_codes(save, packed):
    random, right = np.random.default_rng(0), {}
    for (dataset, classes), method, bits in product(
        (("cifar", 2), ("nus", 3)), ("dsh", "itq"), (16, 32)
    ):
        sizes = {"q_img": 6, "q_txt": 6, "r_img": 20, "r_txt": 20}
        arrays = {name: random.choice([-1, 1], (size, bits)) for name, size in sizes.items()}
        arrays |= {"q_l": np.arange(6) % classes, "r_l": np.arange(20) % classes}
        np.savez(save(f"codes/{dataset}/{method}/{bits}bit.npz", b""), **arrays)
        nearest = (arrays["q_txt"] @ arrays["r_img"].T).argmax(axis=1)
        right[method, dataset, bits] = np.mean(arrays["r_l"][nearest] == arrays["q_l"])
    board = metrics.load(
        shutil.make_archive("all", "zip", "codes") if packed else "codes", measures="P@1"
    )
    pivot = board.pivot("P@1", "method", ["dataset", "bits"])
    assert list(pivot.columns.names) == ["dataset", "direction", "bits"]
    assert {(m, d, b): pivot.at[m, (d, "text → image", b)] for m, d, b in right} == approx(right)
    assert board.pivot("P@1", "method", "bits", direction="mean").shape == (2, 2)


@pytest.mark.parametrize(
    ("paths", "tasks", "pattern"),
    [
        (
            ["a/x/16bit_seed0.mat", "b/y/32bit_seed1.mat", "b/x/16bit_seed0.mat"],
            "abb",
            "{dataset}/{method}/{bits}bit_seed{seed}",
        ),
        (["a/bm25.run.gz", "a/dense.run.gz", "b/bm25.run.gz"], "aab", "{dataset}/{system}"),
        (
            ["cifar_dsh_16bits.mat", "cifar_itq_32bits.mat", "nus_dsh_16bits.mat"],
            "aab",
            "{dataset}_{method}_{bits}bits",
        ),
        (
            ["checkpoint-500/sim.npy", "checkpoint-1000/sim.npy"],
            "aa",
            "checkpoint-{checkpoint}/sim",
        ),
        (
            ["a/bm25.run", "a/e5_dim256.run", "b/bm25.run", "b/e5_dim256.run"],
            "aabb",
            "{dataset}/{system}",
        ),
        (["bm25.run", "dense.run"], "aa", ""),
    ],
)
def test_the_pattern_that_is_proposed(paths, tasks, pattern):
    assert proposed(paths, list(tasks)) == pattern
