"""The names that people and their tools give to fields, and whether a table has a header."""

import re
from collections.abc import Callable, Iterable, Sequence

from ..errors import InputError
from ..formatting import preview_list, quoted
from .parts import NO_FIELD, Part
from .table import Table, is_number, key_of

_SAMPLE_ROWS = 50
_ASKS = re.compile(r"\b(question|query)\b", re.I)  # as in "Customer question"
_LIST = re.compile(r"^\[.*\]$| \| ")
# The words in the name of a file or an array that make it say what is relevant.
TRUTH_WORDS = (
    "truth gt groundtruth gnd qrel qrels judgments judgements gold golden relevant relevance "
    "positives pairs neighbors neighbours"
)
LABEL_WORDS = "label labels lab class classes pid pids target targets"


def _lists_of(adjectives: str) -> str:
    """Return names such as retrieved_doc_ids and gold_passages. Ids come first."""
    nouns = ("doc", "document", "context", "chunk", "passage", "node", "source", "ctx", "text")
    endings = [*(f"{noun}id" for noun in ("", *nouns)), *nouns]
    return " ".join(a + end + s for a in adjectives.split() for end in endings for s in ("s", ""))


# In order of preference: a table with both query_id and query is keyed by the first.
NAMES = {
    role: words.split()
    for role, words in {
        "query": "queryid qid questionid topicid qno query question userinput querytext "
        "questiontext questions queryids qids topic q row input",
        "doc": "docno docid documentid corpusid did pid passageid chunkid nodeid itemid "
        "galleryid productid doc document passage chunk item gallery column col",
        "rank": "rank position pos ranking",
        "score": "score similarity sim relevancescore retrievalscore rsv similarityscore "
        "cosinesimilarity",
        "distance": "distance dist cosinedistance l2distance",
        "grade": "grade relevance rel judgment judgement relevant label rating isrelevant "
        "hasanswer",
        "system": "system systemname retriever model method run runname runid",
        "name": "name method system model approach retriever paper",
        "label": "label labels class classes classid classname category categories target y pid "
        "personid tags cam camera camid cameraid",
        "camera": "camid cameraid cam camera",
        "picture": "image imageid imagename img imgid filename video videoid",
        "caption": "caption sentence comment text",
        "id": "id ids index idx unnamed0 key name file filename path image imageid img imgid "
        "captionid textid itemid queryid qid query docid row indexlevel0",
        "results": _lists_of("retrieved ranked predicted returned topk reranked")
        + " retrieved results hits ranking docids contexts ctxs docs documents predictions "
        "sourcedocuments sourcenodes searchresults matches context reranked rerankedresults",
        "relevant": _lists_of("relevant reference gold golden groundtruth expected positive")
        + f" {_lists_of('referenceoutputs')}"
        + " relevant gold groundtruth positives qrels ratings judgments retrievalgt",
        "text": "text querytext doctext contents content pagecontent body caption sentence "
        "question query userinput passage document title input",
        "title": "title",
        "source": "source",
        "texts": "retrievedcontexts retrievedtexts retrievedpassages contexts texts passages",
        "question": "question querytext questiontext query userinput input text",
        "attribute": "category type questiontype querytype lang language domain difficulty split "
        "locale topic group",
        "answer": "answer generatedanswer response prediction generation output",
        "answer_score": "answerscore answerquality answercorrectness correctness correct iscorrect "
        "quality answeraccuracy answerf1 accuracy exactmatch em f1 faithfulness",
        "latency": "latency latencyms latencys latencysec latencyseconds responsetime elapsed "
        "retrievallatencyms totallatencyms",
        "scores": "scores retrievedscores retrievescores similarities",
        "vector": "vector vectors embedding embeddings emb feature features code codes hash values",
    }.items()
}
_PLACES = {role: {word: words.index(word) for word in words} for role, words in NAMES.items()}


def names_relevance(name: str) -> bool:
    """True for the name of ground truth or labels, for which nothing else may stand in."""
    words = re.split(r"[\W_\d]+", name.rpartition("/")[2].lower())
    return not set(words).isdisjoint(f"{TRUTH_WORDS} {LABEL_WORDS}".split())


def column_for(role: str, names: Sequence[str]) -> int | None:
    keys = [key_of(str(name)) for name in names]
    known = [key for key in keys if key in _PLACES[role]]
    return keys.index(min(known, key=_PLACES[role].__getitem__)) if known else None


def has_header(
    part: Part,
    table: Table,
    roles: Sequence[str] = ("query", "doc", "rank", "score", "grade", "results", "relevant"),
    is_data: Callable[[str], bool] = is_number,
    ids: int = 2,
) -> bool:
    """True if the file or the user says that it has a header, or else its first row shows one.

    A reader gives the ``roles`` whose names it knows, the cells that can only be data, and the
    number of leading columns that may hold ``ids``, which can look like anything.
    """
    if table.names is not None or part.read_options.header is not None:
        return table.names is not None or bool(part.read_options.header)
    top, *rest = table.head(_SAMPLE_ROWS)
    if any(choice in top for choice in part.chosen.values() if not choice.isdecimal()):
        return True
    if any(map(is_data, top[ids:])):
        return len(top) > 3 and top == [str(n) for n in range(len(top))]  # as pandas numbers them
    below = [[row[at] for row in rest] for at in range(len(top))]
    places = {column_for(role, top) for role in roles}
    known = [top[at] for at in places if at is not None and top[at] not in below[at]]
    if len(known) > 1 or (rest and any(len(name) > 1 for name in known)):  # "q" may be an id
        return True
    titles = [name for name in top if len(name.split()) <= 3 and not re.search(r"\d", name)]
    if rest and titles == top and any(_ASKS.search(name) for name in top) and "query" in roles:
        return True
    blank_corner = len(top) > 1 and not top[0] and all(top[1:])
    above_numbers = any(
        name and all(map(is_number, cells))
        for name, cells in zip(top[ids:], below[ids:], strict=True)
    )
    above_lists = any(
        name and not _LIST.search(name) and all(map(_LIST.search, cells))
        for name, cells in zip(top, below, strict=True)
    )
    return bool(rest) and (blank_corner or above_numbers or (above_lists and ids > 0))


def chosen_column(file: str, names: Sequence[str] | None, width: int, choice: str) -> int:
    """Return the column that the user named, or numbered from 1."""
    keys = [key_of(name) for name in names or []]
    if choice in (names or []):
        return list(names or []).index(choice)
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    if key_of(choice) in keys:
        return keys.index(key_of(choice))
    present = preview_list(names, 12) if names else f"numbered 1 to {width}"
    raise InputError(f"{file} has no column {quoted(choice)}. Its columns are {present}.")


def field_for(role: str, fields: Iterable[str]) -> str | None:
    names = list(fields)
    index = column_for(role, names)
    return None if index is None else names[index]


def fields_for(role: str, paths: Iterable[str]) -> list[str]:
    """Return all that are known in a role, by their path or its last name; the likeliest first."""
    places = _PLACES[role]
    keys = {path: (key_of(path), key_of(path.rpartition(".")[2])) for path in paths}
    place_of = {
        path: places[key] for path, both in keys.items() for key in both[::-1] if key in places
    }
    return sorted(place_of, key=place_of.__getitem__)


def chosen_fields(file: str, fields: Sequence[str], choice: str) -> tuple[str, ...]:
    """Return the fields that a choice names: one, several with commas between them, or none."""
    if choice == NO_FIELD and choice not in fields:
        return ()
    names = [choice] if choice in fields else [name.strip() for name in choice.split(",")]
    return tuple(dict.fromkeys(fields[chosen_column(file, fields, len(fields), n)] for n in names))


def key_field(fields: Sequence[str]) -> str | None:
    """Return the field that names a record: its own id goes before the text of a question."""
    query, own_id = field_for("query", fields), field_for("id", fields)
    return own_id if own_id and "id" not in (query or "").lower() else query


def id_field(record: Iterable[str]) -> str | None:
    """Return the field that names a result: in {"id": …, "document": its text}, the first."""
    doc, own_id = field_for("doc", record), field_for("id", record)
    return own_id if own_id and "id" not in (doc or "").lower() else doc
