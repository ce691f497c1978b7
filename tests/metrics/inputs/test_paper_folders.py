"""What the code of image, video and hashing papers saves, with the names that it gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.io import savemat

from metrics import InputError, load
from tests.metrics.cli.running import answered, document
from tests.samples import means

RANDOM = np.random.default_rng(1)
IMAGES = RANDOM.normal(size=(30, 16))
NAMES = [f"{n}.jpg" for n in RANDOM.permutation(900)[:30]]


def noisy(vectors, noise=1.2):
    return vectors + noise * RANDOM.normal(size=vectors.shape)


def cosines(query, gallery):
    return query @ (gallery / np.linalg.norm(gallery, axis=1, keepdims=True)).T


def first_hits(scores, query_labels, gallery_labels):
    return np.mean(gallery_labels[scores.argmax(axis=1)] == query_labels)


def codes():
    """Of images and texts, for the queries and the gallery; with the labels of both."""
    labels = [RANDOM.integers(0, 6, size) for size in (30, 80)]
    signs = [np.sign(noisy(IMAGES[own])) for own in labels for _ in "xy"]
    return *signs, *labels


@pytest.mark.parametrize(
    "names",
    [
        "qBX qBY rBX rBY query_L retrieval_L",
        "BxTest ByTest BxTrain ByTrain LTest LTrain",
        "qu_BI qu_BT re_BI re_BT qu_L re_L",
        "q_img q_txt r_img r_txt q_l r_l",
    ],
)
def test_codes_of_two_modalities_search_each_other(save, names):
    query_x, query_y, gallery_x, gallery_y, *labels = arrays = codes()
    savemat("16-ours-i2t.mat", dict(zip(names.split(), arrays, strict=True)))
    pairs = (query_x, gallery_y), (query_y, gallery_x)
    right = [first_hits(query @ gallery.T, *labels) for query, gallery in pairs]
    assert list(load(".", measures=["P@1"]).flat().values()) == right


@pytest.mark.parametrize("width", [6, 16])
def test_logits_beside_codes_are_no_matrix(save, width):
    query, _, gallery, _, *labels = codes()
    for name, array in zip(("tst_binary", "trn_binary"), (query, gallery), strict=True):
        save(f"a/{name}.npy", array), save(f"b/{name}.npy", array)
    save("tst_label.npy", labels[0]), save("trn_label.npy", labels[1])
    save("a/tst_logits.npy", RANDOM.normal(size=(30, width)))
    assert list(means(".", measure="P@1").values()) == [first_hits(query @ gallery.T, *labels)] * 2


@pytest.mark.parametrize("other", ["val", "train"])
@pytest.mark.parametrize("size", [20, 30])
def test_each_split_of_paired_features_is_searched_alone(save, other, size):
    right = {}
    for split, videos in ((other, noisy(IMAGES[:size], 3)), ("test", IMAGES)):
        texts, own = noisy(videos), np.arange(len(videos))
        save(f"{split}_video_emb.npy", videos), save(f"{split}_text_emb.npy", texts)
        right[f"{split} emb"] = first_hits(cosines(videos, texts), own, own)
    assert means(".", measure="P@1") == right


OWNERS = {
    "in order": np.repeat(np.arange(30), 3),
    "shuffled": RANDOM.permutation(np.repeat(np.arange(30), 3)),
    "uneven": np.repeat(np.arange(30), [1, 5] * 15),
}


@pytest.mark.parametrize("owners", OWNERS)
@pytest.mark.parametrize("form", ["indices", "paths", "table"])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_a_list_of_each_captions_image_is_the_ground_truth(save, owners, form, as_matrix):
    owner = OWNERS[owners]
    texts, names = noisy(IMAGES[owner]), np.array(NAMES)[owner]
    if as_matrix:
        save("sim.npy", cosines(IMAGES, texts))
    else:
        save("image_embeds.npy", IMAGES), save("text_embeds.npy", texts)
    if form != "indices":
        save("image_ids.json", [f"images/{name}" for name in NAMES] if form == "paths" else NAMES)
    if owners != "in order":
        save("caption_lengths.npy", RANDOM.integers(8, 12, 90))
    if form == "table":
        words = [f"the {name} sits on a mat" for name in ("cat", "dog", "owl")] * 30
        save("captions.csv", pd.DataFrame({"image": names, "caption": words}).to_csv(index=False))
    else:
        save("text_image_ids.npy", owner if form == "indices" else names)
    right = first_hits(cosines(IMAGES, texts), np.arange(30), owner)
    assert list(means(".", measure="P@1").values()) == [right]
    if form == "table":
        board = load(".")
        (shown,) = board.extras.captions.of_items(board.rows[0].source, np.array([1]))
        assert shown.text == words[1]


@pytest.mark.parametrize("owners", OWNERS)
def test_names_of_images_that_are_listed_nowhere_only_confirm_their_order(save, owners):
    owner = OWNERS[owners]
    scores = cosines(IMAGES, noisy(IMAGES[owner]))
    save("sim.npy", scores), save("text_image_ids.npy", np.array(NAMES)[owner])
    if owners == "in order":
        assert means(".", measure="P@1") == {"sim": first_hits(scores, np.arange(30), owner)}
    else:
        with pytest.raises(InputError, match="needs ids for its rows too"):
            load(".")


def test_the_class_of_each_image_is_the_truth_of_its_logits(save):
    labels = np.arange(90) % 30
    logits = cosines(noisy(IMAGES[labels]), IMAGES)
    save("logits.npy", logits), save("labels.npy", labels)
    assert means(".", measure="P@1") == {"logits": first_hits(logits, labels, np.arange(30))}


@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize("strays", ["ranks", "lens"])
def test_lists_that_part_the_plain_pairs_are_no_labels(save, times, strays):
    owner = np.repeat(np.arange(30), times)
    texts = noisy(IMAGES[owner])
    scores, is_right = cosines(IMAGES, texts), np.arange(30)[:, None] == owner
    save("img_embs.npy", IMAGES), save("cap_embs.npy", texts)
    save("mask.npy", np.tri(30, 12, 2, dtype=int))
    if strays == "ranks":
        for name, own, right in (("i2t", scores, is_right), ("t2i", scores.T, is_right.T)):
            best = np.where(right, own, -np.inf).max(axis=1, keepdims=True)
            save(f"{name}_ranks.npy", (own > best).sum(axis=1))
    else:
        save("img_lens.npy", RANDOM.integers(8, 12, 30))
        save("cap_lens.npy", RANDOM.integers(8, 12, len(owner)))
    assert list(means(".", measure="P@1").values()) == [first_hits(scores, np.arange(30), owner)]


def test_clips_two_matrices_are_two_directions(save):
    scores = cosines(IMAGES, noisy(IMAGES))
    save("logits_per_image.npy", scores), save("logits_per_text.npy", scores.T.copy())
    assert [row.arrow for row in load(".").rows] == ["image → text", "text → image"]


def people():
    """Features, people and cameras, of the queries and of the gallery; and the rank-1 score."""
    pids = np.arange(30) % 10, np.arange(120) % 10
    cameras = RANDOM.integers(1, 4, 30), np.arange(120) // 40 + 1
    features = [
        noisy(IMAGES[own] + IMAGES[cams + 20] / 2) for own, cams in zip(pids, cameras, strict=True)
    ]
    scores = cosines(*features)
    scores[(pids[0][:, None] == pids[1]) & (cameras[0][:, None] == cameras[1])] = -np.inf
    return features, pids, cameras, first_hits(scores, *pids)


def test_a_table_of_people_and_cameras_gives_both(save):
    features, pids, cameras, right = people()
    for at, side in enumerate(("query", "gallery")):
        paths = [f"{side}/{n}.jpg" for n in range(len(pids[at]))]
        table = pd.DataFrame({"path": paths, "pid": pids[at], "camid": cameras[at]})
        save(f"{side}.csv", table.to_csv(index=False)), save(f"{side[0]}f.npy", features[at])
    assert list(means(".", measure="P@1").values()) == [right]


@pytest.mark.parametrize("form", ["npz", "pkl"])
def test_queries_that_are_stacked_on_their_gallery_are_a_question(save, form):
    features, pids, _, _ = people()
    held = {"feats": np.concatenate(features), "pids": np.concatenate(pids), "num_query": 30}
    np.savez("out.npz", **held) if form == "npz" else save("out.pkl", pickle.dumps(held))
    scores = cosines(held["feats"], held["feats"]) - 1000 * np.eye(150)
    assert answered("evaluate . -m P@1") == [[first_hits(scores, held["pids"], held["pids"])]]


@pytest.mark.parametrize(("exact", "flag"), [("flat", ""), ("a", "--truth a.npz")])
def test_one_search_is_held_against_another(save, exact, flag):
    indices = np.arange(300).reshape(30, 10)
    distances = np.tile(np.arange(10.0), (30, 1))
    np.savez(exact, I=indices, D=distances)
    np.savez("hnsw", I=np.c_[indices[:, :7], indices[::-1, 7:]], D=distances)
    (result,) = document(f"evaluate . {flag} -m Recall@10")["results"]
    assert result["means"] == approx({"Recall@10": 0.7})


def test_features_with_an_item_in_each_column_and_named_lists(save):
    gallery = noisy(np.repeat(IMAGES[:12], 4, axis=0))
    savemat("features.mat", {"Q": IMAGES[:12].T, "X": gallery.T})
    lists = [{"easy": list(range(4 * n, 4 * n + 4)), "hard": [], "junk": []} for n in range(12)]
    save("gnd.pkl", pickle.dumps({"gnd": lists}))
    right = first_hits(cosines(IMAGES[:12], gallery), np.arange(12), np.arange(48) // 4)
    assert list(means(".", measure="P@1").values()) == [right]


@pytest.mark.parametrize(
    "names",
    [
        "qfeats gfeats qids gids qcams gcams",
        "qf gf qpids gpids q_camids g_camids",
        "query_feat gallery_feat query_ids gallery_ids query_cam gallery_cam",
    ],
)
def test_the_ids_of_people_are_their_labels(save, names):
    features, pids, cameras, right = people()
    np.savez("out.npz", **dict(zip(names.split(), (*features, *pids, *cameras), strict=True)))
    assert means(".", measure="P@1") == {"out": right}


def test_a_person_and_a_camera_under_no_header_are_a_question(save):
    features, pids, cameras, _ = people()
    for at, side in enumerate(("query", "gallery")):
        rows = enumerate(zip(pids[at], cameras[at], strict=True))
        save(f"{side}.txt", "".join(f"{n}.jpg {pid} {camera}\n" for n, (pid, camera) in rows))
        save(f"{side[0]}f.npy", features[at])
    with pytest.raises(InputError, match="give it the header path, pid, camid"):
        load(".")


def test_the_pair_that_flags_name_is_a_system(save):
    query, _, gallery, _, *labels = arrays = codes()
    names = "q_img", "q_txt", "r_img", "r_txt", "q_l", "r_l"
    np.savez("x.npz", **dict(zip(names, arrays, strict=True)))
    found = document("evaluate . --query x.npz:q_img --gallery x.npz:r_img -m P@1")["results"]
    named = {result["system"]: result["means"]["P@1"] for result in found}
    assert named["x:q_img / x:r_img"] == first_hits(query @ gallery.T, *labels)


@pytest.mark.parametrize("name", ["{0}_emb/{0}_emb_{1}.npy", "{0}_shard{1}.npy"])
def test_shards_are_a_question(save, name):
    right, own = [], np.arange(15)
    for shard, images in enumerate(np.split(IMAGES, 2)):
        texts = noisy(images)
        save(name.format("img", shard), images), save(name.format("text", shard), texts)
        right.append(first_hits(cosines(images, texts), own, own))
    assert answered("evaluate . -m P@1 --direction rows") == [right]


def test_an_argsort_beside_its_matrix_is_no_system(save):
    scores, own = cosines(IMAGES, noisy(IMAGES)), np.arange(30)
    save("sim.npy", scores), save("indices.npy", np.argsort(-scores))
    save("labels.npy", own)
    save("video_ids.csv", pd.Series(NAMES).to_csv(index=False))
    board = load(".", measures=["P@1"])
    assert [row.result.means["P@1"] for row in board.rows] == [
        first_hits(scores, own, own),
        first_hits(scores.T, own, own),
    ]


def test_weights_and_a_codebook_are_no_features(save):
    query, _, gallery, _, *labels = codes()
    for name, held in (("test", (query, labels[0])), ("db", (gallery, labels[1]))):
        save(f"{name}.pkl", pickle.dumps(dict(zip(("codes", "labels"), held, strict=True))))
    save("codebook.npy", IMAGES[:6]), save("model.pkl", pickle.dumps({"txt.embed.weight": IMAGES}))
    assert list(means(".", measure="P@1").values()) == [first_hits(query @ gallery.T, *labels)]


def test_hnswlibs_labels_are_neighbours(save):
    indices = RANDOM.permutation(900)[:300].reshape(30, 10)
    save("labels_bf.npy", indices)
    save("labels_hnsw.npy", np.c_[indices[:, :7], indices[::-1, 7:]])
    save("distances_hnsw.npy", np.sort(RANDOM.random((30, 10))))
    assert means(".", measure="Recall@10") == approx({"labels_hnsw": 0.7})
