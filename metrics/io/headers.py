"""Whether a table has a header, and the names that people give to fields in each role."""

from collections.abc import Callable, Iterable, Sequence

from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Remedy
from .parts import Part
from .table import Table, is_number, key_of

_SAMPLE_ROWS = 50

# In order of preference: a table with both query_id and query is keyed by the first.
NAMES = {
    role: words.split()
    for role, words in {
        "query": "queryid qid questionid topicid qno query question topic q row",
        "doc": "docid documentid corpusid docno did pid passageid chunkid itemid galleryid "
        "doc document passage chunk item gallery column col",
        "rank": "rank position pos ranking",
        "score": "score similarity sim relevancescore retrievalscore rsv",
        "distance": "distance dist",
        "grade": "grade relevance rel judgment judgement relevant label rating isrelevant",
        "system": "system systemname retriever model method run runname runid",
        "label": "label labels class classes classid classname category categories target y pid "
        "personid tags cam camera camid cameraid",
        "id": "id ids index idx unnamed0 key name file filename path image imageid img imgid "
        "captionid textid itemid queryid qid query docid row indexlevel0",
        "results": "retrievedids retrieveddocids retrievedcontextids retrieved retrieveddocs "
        "retrieveddocuments results hits ranking docids contexts ctxs docs documents predictions",
        "relevant": "relevantids relevantdocids referencecontextids relevant relevantdocs "
        "relevantdocuments goldids gold groundtruthids groundtruth expectedids positives qrels",
        "text": "text querytext doctext contents content pagecontent body caption sentence "
        "question query passage document title",
        "title": "title",
        "source": "source",
        "texts": "retrievedcontexts retrievedtexts retrievedpassages contexts texts passages",
        "answer": "answerscore answerquality answercorrectness correctness correct iscorrect "
        "quality answeraccuracy answerf1 accuracy exactmatch em f1",
        "latency": "latency latencyms latencys latencysec latencyseconds responsetime elapsed",
        "scores": "scores retrievedscores similarities",
        "vector": "vector vectors embedding embeddings emb feature features code codes hash values",
    }.items()
}


def column_for(role: str, names: Sequence[str]) -> int | None:
    keys = [key_of(str(name)) for name in names]
    return next((keys.index(word) for word in NAMES[role] if word in keys), None)


def has_header(
    part: Part,
    table: Table,
    roles: Sequence[str] = ("query", "doc", "rank", "score", "grade", "results", "relevant"),
    is_data: Callable[[str], bool] = is_number,
    ids: int = 2,
) -> bool:
    """The one rule for every table: what the file or the user says, else what its first row shows.

    A reader gives the ``roles`` whose names it knows, the cells that can only be data, and the
    number of leading columns that may hold ``ids``, which can look like anything.
    """
    if table.names is not None or part.read_options.header is not None:
        return table.names is not None or bool(part.read_options.header)
    top, *rest = table.head(_SAMPLE_ROWS)
    if any(choice in top for _, choice in part.read_options.columns if not choice.isdecimal()):
        return True
    if any(map(is_data, top[ids:])):
        return len(top) > 3 and top == [str(n) for n in range(len(top))]  # as pandas numbers them
    below = [[row[at] for row in rest] for at in range(len(top))]
    found = {column_for(role, top) for role in roles}
    known = [top[at] for at in found if at is not None and top[at] not in below[at]]
    if len(known) > 1 or (rest and any(len(name) > 1 for name in known)):  # "q" may be an id
        return True
    blank_corner = len(top) > 1 and not top[0] and all(top[1:])
    above_numbers = any(
        name and all(map(is_number, cells))
        for name, cells in zip(top[ids:], below[ids:], strict=True)
    )
    return bool(rest) and (blank_corner or above_numbers)


def chosen_column(file: str, names: Sequence[str] | None, width: int, choice: str) -> int:
    """The column that the user named, or numbered from 1."""
    keys = [key_of(name) for name in names or []]
    if choice in (names or []):
        return list(names or []).index(choice)
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    if key_of(choice) in keys:
        return keys.index(key_of(choice))
    present = a_few(names, 12) if names else f"numbered 1 to {width}"
    raise InputError(f"{file} has no column {quoted(choice)}. Its columns are {present}.")


def choose_columns(file: str, *roles: str) -> Remedy:
    return Remedy("columns", dict.fromkeys(roles, "…"), file)


def field_for(role: str, fields: Iterable[str]) -> str | None:
    names = list(fields)
    index = column_for(role, names)
    return None if index is None else names[index]


def id_field(record: Iterable[str]) -> str | None:
    """The field that names a retrieved document: in {"id": …, "document": its text}, the first."""
    doc, own_id = field_for("doc", record), field_for("id", record)
    return own_id if own_id and "id" not in (doc or "").lower() else doc
