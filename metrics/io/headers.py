"""The names that people give to columns and fields, by the role that they play."""

from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Remedy
from .table import key_of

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
        "retrieved": "retrievedids retrieveddocids retrievedcontextids retrieved retrieveddocs "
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
