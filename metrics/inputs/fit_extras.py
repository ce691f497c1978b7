"""Recognise the files that add to a result without changing it: texts, pictures and attributes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..errors import InputError
from ..io.cells import is_prose
from ..io.fields import column_for
from ..io.formats.pictures import Pictures
from ..io.labels import read_ids
from ..io.logs import Log
from ..io.parts import Part, once
from ..io.records import Records
from ..io.reported import could_be_reported, lists_methods, read_reported
from ..io.runs import read_run
from ..io.table import Table
from ..io.texts import Texts, headed, id_column, read_fields, read_texts, text_column
from ..notes import Note
from .fit_companions import sizes_of
from .name_hints import SIDES, hints_of, is_named_as_data, own_words, words_of
from .roles import UNUSED, Roles

_SAMPLE = 40
_TEXT_WORDS = {"text", "texts", "caption", "captions", "topics", "queries", "corpus", "collection"}
_ATTRIBUTE_WORDS = {"attributes", "attrs", "meta", "metadata", "slices", "properties"}
_REPORTED_WORDS = {"published", "reported", "paper", "papers", "literature", "sota"}
_QUERY_WORDS = {"topics", "topic", "questions"}
_DOCUMENT_WORDS = {"collection", "passages", "documents", "chunks"}


def is_mapped(part: Part) -> bool:
    """True if the user gave it a field that only runs and qrels have."""
    return any(role not in ("text", "label", "answer_score", "latency") for role in part.chosen)


@once
def is_texts(part: Part) -> bool:
    content = part.content
    if isinstance(content, Pictures):
        return True
    if isinstance(content, Log | Records) or hints_of(part).kind not in (None, "scores"):
        return False
    if (
        part.piece
        or is_mapped(part)
        or (not is_named_as_data(part) and not own_words(part) & _TEXT_WORDS)
    ):
        return False
    if isinstance(content, Table):
        table = headed(part, content)
        names = table.names or []
        lists_documents = None not in (column_for("query", names), column_for("doc", names))
        if lists_documents and column_for("doc", names) != text_column(table):
            return False
        if table.width > (8 if names else 4):
            return False
        if names and text_column(table) is not None and column_for("label", names) is None:
            return True
    elif not isinstance(content, Mapping | list) and getattr(content, "ndim", 0) != 1:
        return False
    try:
        corpus = read_texts(part)
    except InputError:
        return False
    texts = [text or "" for text in corpus.at(range(min(corpus.size, _SAMPLE)))]
    named = _TEXT_WORDS & set(words_of(part.name)) and any(" " in text for text in texts)
    return bool(named) or (is_prose(texts) and len(set(texts)) > len(texts) / 2)


def table_role(kind: str, part: Part) -> str | None:
    """Return the role of a table with a row for each query, or None for any other part."""
    named = bool(_ATTRIBUTE_WORDS & own_words(part))
    if not isinstance(part.content, Table):
        return "attributes" if named and isinstance(part.content, Mapping) else None
    if hints_of(part).kind == "truth" or (kind == "runs" and (part.piece or is_mapped(part))):
        return None
    names = headed(part, part.content).names or []
    unnumbered = [name.rstrip("0123456789_ ") for name in names]  # as doc_1 is a document too
    names_documents = column_for("doc", unnumbered) is not None
    keyed = id_column(names) is not None and not names_documents and len(names) > 1
    answers = ("answer_score", "latency")
    if keyed and any(
        role in part.chosen or column_for(role, names) is not None for role in answers
    ):
        return "answers"
    ranks = any(column_for(role, names) is not None for role in ("rank", "score", "grade"))
    if kind == "runs" and keyed and not ranks and not is_texts(part):
        return "attributes"
    return "attributes" if named else None


def _looks_reported(part: Part) -> bool:
    return could_be_reported(part) and bool(
        _REPORTED_WORDS & own_words(part) or lists_methods(part)
    )


def why_not_reported(part: Part) -> Note | None:
    """Return the fault of a table that looks like published figures. It stops nothing else."""
    try:
        if _looks_reported(part):
            read_reported(part)
    except InputError as error:
        return error.note
    return None


def is_reported(part: Part, others: Sequence[Part]) -> bool:
    """True for published figures, and false for a summary of the systems that lie beside it."""
    if not _looks_reported(part) or why_not_reported(part):
        return False
    if _REPORTED_WORDS & own_words(part):
        return True
    names = {figure.name for figure in read_reported(part)}
    paths = [set(words_of(other.name)) for other in others if other is not part]
    own = [name for name in names if any(set(words_of(name)) <= words for words in paths)]
    return 2 * len(own) < len(names)


def is_about_the_queries(kind: str, part: Part, roles: Roles) -> bool:
    """False for a table that only looks like one, such as a summary with a row for each run."""
    if _ATTRIBUTE_WORDS & own_words(part) and kind != "runs":
        return isinstance(part.content, Table) or len(part.content) in sizes_of(roles)["query"]
    try:
        ids = read_fields(part).index.astype(str)
        runs = [read_run(run) for run, role in roles.items() if role == "run"]
    except InputError:
        return bool(_ATTRIBUTE_WORDS & own_words(part)) or "run" in roles.values()
    if kind != "runs":
        return column_for("query", headed(part, part.content).names or []) is not None
    return not runs or any(ids.isin(run.queries.to_pylist()).any() for run in runs)


def texts_role(kind: str, part: Part, roles: Roles) -> str:
    """Return whose texts or pictures these are, once the other files have their roles."""
    corpus: Texts | Pictures | None = part.content if isinstance(part.content, Pictures) else None
    with suppress(InputError):
        corpus = corpus or read_texts(part)
    hints = hints_of(part)
    words = own_words(part)
    side = "gallery" if words & _DOCUMENT_WORDS else hints.side
    if words & _QUERY_WORDS:
        side = "query"
    if kind == "runs":
        is_named = words & {*_TEXT_WORDS, *_QUERY_WORDS, *_DOCUMENT_WORDS}
        if isinstance(corpus, Texts) and corpus.ids is None and not is_named:
            return UNUSED  # a run's texts go by id, so bare lines are somebody's notes
        if words & {"test", "train"} and not words & {"queries", "query", *_QUERY_WORDS}:
            side = None
        return f"{side or _side_in_run(corpus, roles)}_texts"
    known = [
        candidate
        for candidate in SIDES
        if corpus and _has_ids_of(corpus, roles, f"{candidate}_ids")
    ]
    fitting = known or [
        candidate for candidate in SIDES if corpus and corpus.size in sizes_of(roles)[candidate]
    ]
    if len(known) == 2 or not (fitting or side):
        return "texts"
    if len(fitting) == 1:
        return f"{fitting[0]}_texts"
    usual = "query" if isinstance(corpus, Pictures) else "gallery"
    return f"{side or usual}_texts"


def _side_in_run(corpus: Texts | Pictures | None, roles: Roles) -> str:
    """Numbers may be ids on both sides, but only a corpus has all the documents."""
    for run in (part for part, role in roles.items() if role == "run" and corpus):
        with suppress(InputError):
            entries = read_run(run)
            queries, docs = (
                _share_known(corpus, ids.slice(0, _SAMPLE).to_pylist())
                for ids in (entries.queries, entries.doc)
            )
            return "gallery" if docs >= queries else "query"
    return "gallery"


def _share_known(corpus: Texts | Pictures | None, ids: list[str]) -> float:
    return sum(at is not None for at in corpus.places(ids)) / max(len(ids), 1) if corpus else 0


def _has_ids_of(corpus: Texts | Pictures, roles: Roles, role: str) -> bool:
    for part in (part for part in roles if roles[part] == role):
        with suppress(InputError):
            return _share_known(corpus, read_ids(part)[:_SAMPLE].tolist()) > 0.5
    return False
