"""Rebuild the bundled examples from Unicode's emoji. metrics/examples/README.md describes them.

    apt-get install fonts-noto-color-emoji unicode-data unicode-cldr-core
    pip install pillow scikit-learn sentence-transformers
    python scripts/build_examples.py metrics/examples

The models are downloaded from Hugging Face. It takes about a quarter of an hour on two cores.
"""

import io
import json
import re
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from sentence_transformers import CrossEncoder, SentenceTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

Array = np.ndarray[Any, Any]

EMOJI_LIST = Path("/usr/share/unicode/emoji/emoji-test.txt")
KEYWORDS = Path("/usr/share/unicode/cldr/common/annotations/en.xml")
FONT = "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf"
VISION_MODELS = {"resnet-50": "microsoft/resnet-50", "dinov2-small": "facebook/dinov2-small"}
TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "google/flan-t5-base"

SEED = 0
GRID_SEEDS = (0, 1, 2)
BITS = (16, 32, 64)
HELD_OUT = 250
QUERIES = 150
DEPTH = 30
PICTURE_SIDE = 56


@dataclass(frozen=True)
class Emoji:
    id: str  # such as U1F415
    glyph: str
    name: str
    group: str
    keywords: tuple[str, ...]


def read_emoji() -> list[Emoji]:
    """Those of one code point, which leaves out flags and the variants by gender and skin tone."""
    keywords = {
        note.attrib["cp"]: tuple((note.text or "").split(" | "))
        for note in ElementTree.parse(KEYWORDS).iter("annotation")
        if "type" not in note.attrib
    }
    emoji, group = [], ""
    for line in EMOJI_LIST.read_text("utf-8").splitlines():
        if line.startswith("# group: "):
            group = line.removeprefix("# group: ")
        found = re.fullmatch(r"(\w+)(?: FE0F)? +; fully-qualified +# (\S+) E[\d.]+ (.+)", line)
        if found and group != "Flags" and (words := keywords.get(chr(int(found[1], 16)))):
            emoji.append(Emoji(f"U{found[1]}", found[2], found[3], group, words))
    return emoji


def draw(emoji: Emoji, font: ImageFont.FreeTypeFont) -> Image.Image:
    picture = Image.new("RGB", (136, 136), "white")
    ImageDraw.Draw(picture).text((0, 4), emoji.glyph[0], font=font, embedded_color=True)
    return picture


def image_features(model_name: str, pictures: list[Image.Image]) -> Array:
    model, features = AutoModel.from_pretrained(model_name).eval(), []
    for at in range(0, len(pictures), 32):
        pixels = np.stack([picture.resize((224, 224)) for picture in pictures[at : at + 32]])
        scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            output = model(pixel_values=torch.tensor(scaled).float().permute(0, 3, 1, 2))
        features.append(output.pooler_output.flatten(1).numpy())
    unit: Array = normalize(np.concatenate(features))
    return unit


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def write_pictures(path: Path, emoji: list[Emoji], pictures: list[Image.Image]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for one, picture in zip(emoji, pictures, strict=True):
            stream = io.BytesIO()
            small = picture.resize((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.LANCZOS)
            small.save(stream, "WEBP", quality=70, method=6)
            archive.writestr(zipfile.ZipInfo(f"{one.id}.webp"), stream.getvalue())


def write_matrices(
    folder: Path, emoji: list[Emoji], images: dict[str, Array], encoder: Any, test: Array
) -> None:
    """Each picture has two captions. Ridge regression maps image features to text features."""
    captions = [(one.name, ", ".join(one.keywords)) for one in emoji]
    texts = encoder.encode([text for both in captions for text in both], normalize_embeddings=True)
    texts = texts.reshape(len(emoji), 2, -1)
    train = np.setdiff1d(np.arange(len(emoji)), test)
    texts -= texts[train].mean(axis=(0, 1))
    ids = {emoji[n].id: [f"{emoji[n].id}-name", f"{emoji[n].id}-keywords"] for n in test}
    caption_ids = [name for both in ids.values() for name in both]
    shown = (text for n in test for text in captions[n])
    write_lines(folder / "image_ids.txt", ids)
    write_lines(folder / "caption_ids.txt", caption_ids)
    write_lines(folder / "captions.tsv", map("\t".join, zip(caption_ids, shown, strict=True)))
    write_lines(folder / "truth.json", [json.dumps(ids)])
    groups = (f"{emoji[n].id},{emoji[n].group}" for n in test)
    write_lines(folder / "attributes.csv", ["image_id,group", *groups])
    for name, features in images.items():
        mapping = RidgeCV(np.logspace(-2, 1, 7)).fit(features[train], texts[train].mean(axis=1))
        mapped = normalize(mapping.predict(features[test]))
        scores = mapped @ normalize(texts[test].reshape(2 * len(test), -1)).T
        np.save(folder / f"{name}.npy", scores.astype(np.float32))


def itq_codes(features: Array, train: Array, bits: int, seed: int) -> Array:
    """Iterative quantisation: PCA, then the rotation that brings the points nearest to corners."""
    points = PCA(bits, random_state=seed).fit(features[train]).transform(features)
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(bits, bits)))[0]
    for _ in range(50):
        left, _, right = np.linalg.svd(points[train].T @ np.sign(points[train] @ rotation))
        rotation = left @ right
    return np.where(points @ rotation >= 0, 1, -1).astype(np.int8)


def lsh_codes(features: Array, train: Array, bits: int, seed: int) -> Array:
    """Locality-sensitive hashing: the side of each of some random planes through the mean."""
    planes = np.random.default_rng(seed).normal(size=(features.shape[1], bits))
    centred = features - features[train].mean(axis=0)
    return np.where(centred @ planes >= 0, 1, -1).astype(np.int8)


def write_labels(folder: Path, emoji: list[Emoji], test: Array) -> dict[str, Array]:
    """Returns the emoji of each side."""
    sides = {"query": test, "gallery": np.setdiff1d(np.arange(len(emoji)), test)}
    for side, chosen in sides.items():
        labels = (f"{emoji[n].id},{emoji[n].group}" for n in chosen)
        write_lines(folder / f"{side}_labels.csv", ["id,label", *labels])
    return sides


def write_codes(folder: Path, emoji: list[Emoji], features: Array, test: Array) -> None:
    sides = write_labels(folder, emoji, test)
    for bits in BITS:
        codes = itq_codes(features, sides["gallery"], bits, SEED)
        for side, chosen in sides.items():
            np.save(folder / f"{side}_{bits}-bit.npy", codes[chosen])


def write_grid(folder: Path, emoji: list[Emoji], features: Array, test: Array) -> None:
    sides = write_labels(folder, emoji, test)
    for method, encode in {"ITQ": itq_codes, "LSH": lsh_codes}.items():
        (folder / method).mkdir(exist_ok=True)
        for bits, seed in product(BITS, GRID_SEEDS):
            codes = encode(features, sides["gallery"], bits, seed)
            path = folder / method / f"{bits}bit_seed{seed}.npz"
            np.savez_compressed(path, query=codes[test], gallery=codes[sides["gallery"]])


def retrievers(names: list[str], encoder: Any) -> dict[str, Callable[[str], tuple[Array, Array]]]:
    """Each gives a query's best documents and their scores."""
    words = CountVectorizer()
    counts = words.fit_transform(names).toarray()
    holding, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    saturated = counts * 2.2 / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    weights = np.log(1 + (len(names) - holding + 0.5) / (holding + 0.5)) * saturated
    vectors, reranker = encoder.encode(names, normalize_embeddings=True), CrossEncoder(RERANKER)

    def best(scores: Array, depth: int = DEPTH) -> tuple[Array, Array]:
        top = np.argsort(-scores, kind="stable")[:depth]
        return top, scores[top]

    def bm25(query: str) -> tuple[Array, Array]:
        scores = weights[:, words.transform([query]).indices].sum(axis=1)
        return best(scores, min(DEPTH, int(np.count_nonzero(scores))))

    def dense(query: str) -> tuple[Array, Array]:
        return best(vectors @ encoder.encode(query, normalize_embeddings=True))

    def reranked(query: str) -> tuple[Array, Array]:
        top, _ = dense(query)
        order, scores = best(reranker.predict([(query, names[n]) for n in top]))
        return top[order], scores

    return {"bm25": bm25, "minilm": dense, "cross-encoder": reranked}


def write_runs(folder: Path, emoji: list[Emoji], encoder: Any) -> None:
    """A keyword is the query, names are the documents, and Unicode's keywords are the qrels."""
    tagged = defaultdict(list)
    for one in emoji:
        for word in one.keywords:
            tagged[word].append(one)
    names = [one.name for one in emoji]
    search = retrievers(names, encoder)
    usable = [w for w in sorted(tagged) if 3 <= len(tagged[w]) <= 20 and len(search["bm25"](w)[0])]
    chosen = sorted(np.random.default_rng(SEED).choice(usable, QUERIES, replace=False).tolist())
    queries = {f"q{number}": word for number, word in enumerate(chosen, 1)}
    write_lines(folder / "corpus.tsv", (f"{one.id}\t{one.name}" for one in emoji))
    write_lines(
        folder / "qrels.txt", (f"{q} 0 {one.id} 1" for q, w in queries.items() for one in tagged[w])
    )
    groups = {word: [one.group for one in tagged[word]] for word in chosen}
    rows = (f"{q}\t{w}\t{max(groups[w], key=groups[w].count)}" for q, w in queries.items())
    write_lines(folder / "queries.tsv", ["query_id\ttext\tgroup", *rows])

    tokenizer = AutoTokenizer.from_pretrained(READER)
    reader = AutoModelForSeq2SeqLM.from_pretrained(READER).eval()

    def picked(word: str, top: Array) -> Emoji:
        """Of the top three, the one whose name the reader finds the likeliest answer."""
        options = "".join(f"\n- {names[n]}" for n in top[:3])
        prompt = tokenizer(
            f'Which emoji best fits "{word}"?\nOPTIONS:{options}', return_tensors="pt"
        )
        with torch.no_grad():
            losses = [
                reader(**prompt, labels=tokenizer(names[n], return_tensors="pt").input_ids).loss
                for n in top[:3]
            ]
        return emoji[int(top[np.argmin(losses)])]

    answers = ["query_id,system,answer_score,latency_ms"]
    for system, retrieve in search.items():
        lines = []
        for query, word in queries.items():
            started = time.perf_counter()
            top, scores = retrieve(word)
            latency = 1000 * (time.perf_counter() - started)
            ranked = enumerate(zip(top, scores, strict=True), 1)
            lines += [f"{query} Q0 {emoji[n].id} {at} {s:.5f} {system}" for at, (n, s) in ranked]
            answers.append(
                f"{query},{system},{int(picked(word, top) in tagged[word])},{latency:.2f}"
            )
        write_lines(folder / f"{system}.run", lines)
    write_lines(folder / "answers.csv", answers)


def main(folder: Path) -> None:
    emoji, font = read_emoji(), ImageFont.truetype(FONT, 109)
    pictures = [draw(one, font) for one in emoji]
    test = np.sort(np.random.default_rng(SEED).choice(len(emoji), HELD_OUT, replace=False))
    images = {name: image_features(model, pictures) for name, model in VISION_MODELS.items()}
    encoder = SentenceTransformer(TEXT_MODEL)
    write_matrices(folder / "matrix", emoji, images, encoder, test)
    write_codes(folder / "features", emoji, images["dinov2-small"], test)
    write_grid(folder / "grid", emoji, images["dinov2-small"], test)
    write_pictures(folder / "pictures.zip", emoji, pictures)
    write_runs(folder / "runs", emoji, encoder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
