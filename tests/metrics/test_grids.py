"""From a folder of experiments to factors, a leaderboard and a sweep."""

import gzip
import shlex
import shutil
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import metrics
from metrics.analysis.layout import Layout
from metrics.analysis.pivot import pivot_of
from metrics.analysis.sweep import best_point, sweep_of
from metrics.inputs.factors import proposed
from metrics.report.curve_figures import curve_chart
from metrics.report.grid_slices import Focus, grid_slices
from metrics.report.recipe import command_for
from metrics.report.view import View, layout_of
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
    from metrics.analysis.cells import cell_test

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
        assert cell_test(old.rows, new.rows, "MRR", sample == "seeds").p_value == approx(p)
        assert (new.outcome == "better") == (p < 0.05)
        assert f"sample is the {sample}" in pivot.test


def test_a_missing_seed_is_named_and_changes_no_weight(save):
    save("copy/qrels.json", {"q": ["a"]})
    for method, bits, seed in product(("old", "copy"), (16, 32), range(2)):
        if (method, bits, seed) != ("copy", 16, 1):
            ranking = ["a", "b"] if bits == 32 else ["b", "a"]
            save(f"copy/{method}/{bits}bits_seed{seed}.json", {"q": ranking})
    board, layout = metrics.load("copy", measures="MRR"), Layout(("method",), ())
    pivot = pivot_of(board, layout)
    assert [(c.mean, c.best) for c in pivot.cells.values()] == [(approx(0.75), False)] * 2
    assert "copy / 16 bits lacks seed 1." in pivot.notes[0]
    chart = curve_chart(board.changed(curves=("recall",)), "recall", layout)
    assert [line.y[0] for line in chart.lines] == approx([0.5, 0.5])
    slices, _ = grid_slices(board, pivot, Focus(measure="MRR", by="relevant"))
    assert slices["mean"].tolist() == approx([0.75, 0.75])
    outcome = run("evaluate copy -m MRR --rows method")
    assert "Warning: Seeds are missing: copy / 16 bits lacks seed 1." in outcome.stderr


def test_where_there_are_seeds_a_single_one_gets_no_mark(study, tmp_path):
    for seed in (1, 2):
        (tmp_path / f"study/large/dense_seed{seed}.run").unlink()
    assert stats.ttest_rel(*(1 / ranks("large", m, 0) for m in ("dense", "bm25"))).pvalue < 0.05
    pivot = pivot_of(metrics.load(study, measures="MRR"), Layout(baseline="bm25"))
    single = pivot.cells[("dense",), ("large",)]
    assert single.outcome == ""
    assert np.isnan(single.p_value)
    assert "seeds" in pivot.test
    assert "queries" not in pivot.test
    assert "lacks seed 1, 2." in pivot.notes[0]
    assert "have every result: dense / large, dense / Mean." in pivot.notes[1]


@pytest.mark.parametrize(
    ("chosen", "shown"),
    [("mAP@100", "mAP@50"), ("P@8", "P@10"), ("mAP", "mAP"), ("nDCG@5", None), ("?", None)],
)
def test_the_chosen_measure_follows_to_a_new_cut(study, chosen, shown):
    board = metrics.load(study, measures=["mAP", "P@1", "P@10", "P@50", "mAP@50"])
    layout = layout_of({"measure": chosen}, board)
    assert layout.measures == (shown or board.leading_measure,)


@pytest.mark.parametrize("name", ["cut.npz", "cut.run.gz", "checksum.run"])
def test_a_broken_file_in_a_zip_is_named_and_the_rest_go_on(study, tmp_path, name):
    content = {"cut.npz": b"PK\x03\x04 cut", "cut.run.gz": gzip.compress(b"q0 Q0 a 1 1 x")[:-9]}
    packed = Path(shutil.make_archive("all", "zip", study))
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr(f"large/{name}", content.get(name, b"as written"))
    packed.write_bytes(packed.read_bytes().replace(b"as written", b"as changed"))
    board = metrics.load(packed, measures="MRR")
    assert len(board.systems) == 12
    (warning,) = (str(note) for note in board.notes if note.is_warning)
    assert warning.startswith("Left out: ")
    assert f"all.zip:large/{name}" in warning


def test_the_command_that_is_shown_keeps_percentages_and_decimals(study):
    board = metrics.load(study, measures="MRR")
    assert "--percent" not in command_for(board, View())
    words = shlex.split(
        command_for(board, View(layout=Layout(), percent=True, digits=1)).replace("\\\n", "")
    )
    mean = np.mean([mrr("large", "dense", seed) for seed in range(3)])
    assert f" {100 * mean:.1f} " in run(" ".join(words[1:])).stdout


@pytest.mark.parametrize("text", ["todo: rerun seeds\nask Bob\n", "a\nb\nc\n", "7\n"])
def test_a_stray_file_is_no_ground_truth(save, text):
    board = metrics.load(
        [save("scores.npy", np.eye(3) / 2), save("notes.txt", text)], measures="MRR"
    )
    assert set(board.flat().values()) == {1}
    assert "Not used: notes.txt." in board.notes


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
    assert best_point(sweep_of(board, "epoch", Layout())) == (
        "The best is epoch 7, where MRR is 1.0000."
    )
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
    both = metrics.load("codes", measures="P@1", direction="both")
    assert both.pivot("P@1", "method", ["dataset", "bits"]).equals(pivot)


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


def save_runs(save, ranks):
    """Runs of one query, each with its relevant document at a rank."""
    save("runs/qrels.json", {"q": ["a"]})
    for name, rank in ranks.items():
        save(f"runs/{name}.json", {"q": [*"xyz"[: rank - 1], "a"]})
    return "runs"


def test_a_cell_that_lacks_a_value_of_a_hidden_factor_is_a_named_gap(save):
    ranks = {"ITQ_16bit": 4, "ITQ_64bit": 2, "LSH_64bit": 1}
    table = metrics.load(save_runs(save, ranks), measures="MRR").pivot(rows="method")
    assert table["MRR"].tolist() == approx([3 / 8, np.nan], nan_ok=True)
    assert table.attrs["notes"] == [
        "No mean is given where results are missing: LSH lacks 16 bits."
    ]


def test_a_mean_over_datasets_is_a_gap_if_one_of_its_cells_is(save):
    for dataset in "xy":
        save(f"study/{dataset}/qrels.json", {"q": [dataset]})
        for name in ("ITQ_16bit", "ITQ_64bit", "LSH_16bit", "LSH_64bit")[
            : 4 if dataset == "x" else 3
        ]:
            save(f"study/{dataset}/{name}.json", {"q": [dataset]})
    pivot = pivot_of(metrics.load("study", measures="MRR"), Layout(("method",), ("dataset",)))
    assert pivot.frame().isna().to_numpy().tolist() == [[False] * 3, [False, True, True]]
    assert "LSH / y lacks 64 bits; LSH / Mean lacks y at 64 bits" in pivot.notes[0]


def test_cells_with_other_values_of_a_hidden_factor_get_no_mark(save):
    board = metrics.load(save_runs(save, {"ITQ_16bit": 2, "LSH_64bit": 1}), measures="MRR")
    pivot = pivot_of(board, Layout(("method",), (), baseline="LSH"))
    assert pivot.frame()["MRR"].isna().all()
    assert not any(cell.best or cell.outcome for cell in pivot.cells.values())


def test_different_tasks_are_not_averaged_under_any_name(study):
    board = metrics.load(study, measures="MRR", pattern="{corpus}/{method}_seed{seed}")
    table = board.pivot(rows="method")
    for corpus in SIZES:
        assert table.at["bm25", corpus] == approx(
            np.mean([mrr(corpus, "bm25", s) for s in range(3)])
        )


@pytest.mark.parametrize(
    ("texts", "values"), [(["1.1", "1.10"], ["1.1", "1.10"]), (["0.25", "0.50"], [0.25, 0.5])]
)
def test_versions_are_not_numbers(save, texts, values):
    folder = save_runs(save, {f"v{text}": rank for rank, text in enumerate(texts, 1)})
    table = metrics.load(folder, measures="MRR", pattern="v{version}").pivot(rows="version")
    assert table["MRR"].to_dict() == dict(zip(values, [1, 0.5], strict=True))


def test_a_number_is_found_by_any_spelling(save):
    folder = save_runs(save, {"m_lr1e-4": 2, "m_lr1e-3": 1})
    for spelling in ("1e-4", "0.0001", "1E-4"):
        cells = document(f"evaluate {folder} -m MRR --rows lr --only lr={spelling}")["leaderboard"]
        assert [cell["mean"] for cell in cells] == [0.5]


def test_a_dataset_may_be_named_mean(study, tmp_path):
    (tmp_path / "study/small").rename(tmp_path / "study/Mean")
    table = pivot_of(metrics.load(study, measures="MRR"), Layout()).frame()
    small, large = (np.mean([mrr(name, "bm25", seed) for seed in range(3)]) for name in SIZES)
    means = {"Mean": small, "large": large, "Mean of all datasets": (small + large) / 2}
    assert table.loc["bm25"].to_dict() == approx(means)
