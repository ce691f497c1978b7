"""One small data set, saved in every form by the library that normally writes it."""

import gzip
import io
import json
import struct
import zipfile

import h5py
import ml_dtypes
import numpy as np
import pandas as pd
import scipy.io
from safetensors import numpy as safetensors

from metrics import load
from metrics.inputs.description import Inputs
from metrics.inputs.given import inputs_in
from metrics.inputs.kinds import guess_kind
from metrics.io.files import File

# Eighths, which every number format holds exactly. The diagonal ranks 1, 0, 3, 0.
SCORES = np.array([[5, 7, 1, 2], [-3, 6, 4, 0], [4, 5, -1, 3], [1, 2, 3, 9]]) / 8
RANKS = [1, 0, 3, 0]

# "007" finds its relevant document second, and "café" first.
RUN = pd.DataFrame(
    [
        ("007", "1e5", 1, 2.5),
        ("007", "NA", 2, 1.5),
        ("007", "d#1", 3, -0.5),
        ("café", "文档1", 1, 0.75),
        ("café", "NA", 2, 0.25),
    ],
    columns=["query_id", "doc_id", "rank", "score"],
)
QRELS = pd.DataFrame(
    [
        ("007", "NA", 1),
        ("007", "1e5", 0),
        ("007", "100000", 0),
        ("café", "文档1", 1),
        ("7", "1e5", 0),
    ],
    columns=["query_id", "doc_id", "relevance"],
)
RR = {"007": 0.5, "café": 1.0}


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def npy(values):
    return written(lambda stream: np.save(stream, values))


def mat(**arrays):
    return written(lambda stream: scipy.io.savemat(stream, arrays, do_compression=True))


def hdf5(build, **options):
    def write(stream):
        with h5py.File(stream, "w", **options) as file:
            build(file)

    return written(write)


def mat73(**arrays):
    """HDF5 with the axes reversed, behind MATLAB's 512-byte header."""
    data = hdf5(
        lambda file: file.update({name: a.T for name, a in arrays.items()}), userblock_size=512
    )
    return b"MATLAB 7.3 MAT-file".ljust(512) + data[512:]


def vecs(values, dtype):
    return b"".join(struct.pack("<i", len(row)) + row.astype(dtype).tobytes() for row in values)


def zipped(files):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

    return written(write)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def as_json(value):
    return json.dumps(value, ensure_ascii=False).encode()


def array_forms():
    bare = pd.DataFrame(SCORES)
    named = pd.DataFrame(SCORES, index=list("wxyz"), columns=list("abcd"))

    def with_read_me(stream):
        with pd.ExcelWriter(stream) as book:
            pd.DataFrame(["These are the scores of May."]).to_excel(
                book, sheet_name="About", header=False, index=False
            )
            named.to_excel(book)

    return {
        "npy": npy(SCORES),
        "float16": npy(SCORES.astype(np.float16)),
        "integer": npy((SCORES * 8).astype(np.int8)),
        "big-endian": npy(SCORES.astype(">f4")),
        "fortran": npy(np.asfortranarray(SCORES)),
        "npy.gz": gzip.compress(npy(SCORES), mtime=0),
        "npz": written(lambda stream: np.savez_compressed(stream, sim=SCORES)),
        "zip": zipped({"a/sim.npy": npy(SCORES), "__MACOSX/._sim.npy": b"\0", "README": b"hi"}),
        "mat": mat(sim=SCORES),
        "mat struct": mat(data={"sim": SCORES}),
        "mat 7.3": mat73(sim=SCORES),
        "hdf5": hdf5(lambda file: file.create_dataset("run/sim", data=SCORES, compression="gzip")),
        "safetensors": safetensors.save({"sim": SCORES.astype(np.float32)}),
        "bfloat16": safetensors.save({"sim": SCORES.astype(ml_dtypes.bfloat16)}),
        "fvecs": vecs(SCORES, "<f4"),
        "ivecs": vecs(SCORES * 8, "<i4"),
        "parquet wide": named.to_parquet(),
        "parquet list": pd.DataFrame({"id": list("wxyz"), "embedding": list(SCORES)}).to_parquet(),
        "savetxt": written(lambda stream: np.savetxt(stream, SCORES, header="some scores")),
        "csv": bare.to_csv(header=False, index=False).encode(),
        "csv numbered header": bare.to_csv(index=False).encode(),
        "csv numbered ids": bare.to_csv(header=False).encode(),
        "csv pandas": bare.to_csv().encode(),
        "csv header": named.to_csv(index=False).encode(),
        "csv ids": named.to_csv(header=False).encode(),
        "csv ids and header": named.to_csv(index_label="image").encode(),
        "tsv": named.to_csv(sep="\t").encode(),
        "R table": named.to_csv(sep=" ", index_label=False, quoting=2).encode(),
        "decimal commas": named.to_csv(sep=";", decimal=",").encode(),
        "decimal commas, bare": bare.to_csv(
            sep=";", decimal=",", header=False, index=False
        ).encode(),
        "ids last, and remarks": named.assign(remarks="checked", image=list("wxyz"))
        .to_csv(index=False)
        .encode(),
        "fenced": b"```csv\n" + named.to_csv().encode() + b"```\n",
        "xlsx with a read-me": written(with_read_me),
        "title": b"Scores of 3 May\n\n" + named.to_csv().encode(),
        "xlsx": written(named.to_excel),
        "xlsx offset": written(
            lambda stream: bare.to_excel(stream, header=False, index=False, startrow=2, startcol=1)
        ),
        "json": as_json(SCORES.tolist()),
        "json by id": as_json(dict(zip("wxyz", SCORES.tolist(), strict=True))),
        "jsonl": lines(
            {"id": id, "vector": row} for id, row in zip("wxyz", SCORES.tolist(), strict=True)
        ),
        "jsonl bare": lines(SCORES.tolist()),
    }


def _table_forms(table):
    csv = table.to_csv(index=False)
    return {
        "csv": csv.encode(),
        "csv with index": table.to_csv().encode(),
        "csv reordered": table.iloc[::-1, ::-1]
        .rename(columns=str.upper)
        .to_csv(index=False)
        .encode(),
        "csv quoted": table.to_csv(index=False, quoting=1).encode(),
        "semicolons": table.to_csv(index=False, sep=";", decimal=",").encode(),
        "tsv": table.to_csv(index=False, sep="\t").replace("_id", " ID").encode(),
        "title": ("Export 2024,,\n\n" + csv).encode(),
        "bom": csv.encode("utf-8-sig"),
        "utf-16": csv.encode("utf-16"),
        "utf-16 unmarked": csv.encode("utf-16-le"),
        "gb18030": csv.encode("gb18030"),
        "crlf": csv.replace("\n", "\r\n").encode(),
        "xlsx": written(lambda stream: table.to_excel(stream, index=False)),
        "parquet": table.to_parquet(),
        "json records": table.to_json(orient="records").encode(),
        "jsonl records": table.to_json(orient="records", lines=True).encode(),
    }


def run_forms():
    trec = "".join(f"{q} Q0 {d} {rank} {score} tag\n" for q, d, rank, score in RUN.values)
    scored = {
        q: dict(zip(rows.doc_id, rows.score, strict=True)) for q, rows in RUN.groupby("query_id")
    }
    return _table_forms(RUN) | {
        "trec": trec.encode(),
        "trec tabs": trec.replace(" ", "\t").encode(),
        "trec mixed": trec.replace(" Q0 ", "\t Q0  ").replace("\n", " \n").encode(),
        "trec comments": (
            "# a run\n\n" + trec.replace("café", "\n# next, with 6 words too\ncafé", 1)
        ).encode(),
        "trec.gz": gzip.compress(trec.encode(), mtime=0),
        "trec.gz joined": gzip.compress(trec[:9].encode(), mtime=0)
        + gzip.compress(trec[9:].encode(), mtime=0),
        "ms marco": "".join(f"{q}\t{d}\t{rank}\n" for q, d, rank, _ in RUN.values).encode(),
        "three with scores": "".join(
            f"{q}\t{d}\t{score}\n" for q, d, _, score in RUN.values
        ).encode(),
        "distances": RUN.assign(distance=-RUN.score)[["query_id", "doc_id", "distance"]]
        .take([1, 0, 2, 4, 3])
        .to_csv()
        .encode(),
        "json lists": as_json({q: list(docs) for q, docs in scored.items()}),
        "json scores": as_json(scored),
        "json pairs": as_json({q: list(docs.items()) for q, docs in scored.items()}),
        "mteb": as_json({"mteb_model_meta": {"model_name": "m"}, "default": {"test": scored}}),
        "rag log": lines(
            {"query_id": q, "query": "why?", "retrieved_ids": list(docs), "latency": 3}
            for q, docs in scored.items()
        ),
        "rag log of objects": lines(
            {
                "id": q,
                "question": "why?",
                "contexts": [{"id": d, "text": "t", "score": s} for d, s in docs.items()],
            }
            for q, docs in scored.items()
        ),
    }


def qrels_forms():
    graded = {
        q: dict(zip(rows.doc_id, rows.relevance, strict=True))
        for q, rows in QRELS.groupby("query_id")
    }
    forms = {
        f"trec {it}": "".join(f"{q} {it} {d} {g}\n" for q, d, g in QRELS.values).encode()
        for it in ("0", "Q0", "0.5")
    }
    return (
        _table_forms(QRELS)
        | forms
        | {
            "trec mixed": "".join(f"{q}\t 0 {d}\t{g}\n" for q, d, g in QRELS.values).encode(),
            "beir": QRELS.to_csv(
                sep="\t", index=False, header=["query-id", "corpus-id", "score"]
            ).encode(),
            "json grades": as_json(graded),
            "json lists": as_json(
                {q: [d for d, g in docs.items() if g] for q, docs in graded.items()}
            ),
        }
    )


def dropped(files, kind=None):
    """The inputs that a page makes of some files, each given as bytes, text or an array."""
    given = []
    for name, content in files.items():
        data = npy(content) if isinstance(content, np.ndarray) else content
        given += inputs_in(File(name, data.encode() if isinstance(data, str) else data))
    return Inputs(kind or guess_kind([one.part for one in given]), tuple(given))


def roles_of(inputs):
    return {part.name: role for part, role in inputs.roles.items()}


def means(*files, measure="Recall@1", **options):
    board = load(files, measures=[measure], **options)
    rows = board.table()
    rows = rows[rows["direction"] == "rows"] if "direction" in rows else rows
    return dict(zip(rows["system"], rows[measure], strict=True))
