"""Ask where the files leave two readings: once for each fault, with answers that were tried."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ..conventions import PRESETS, preset_named
from ..engine.chance import CHANCE
from ..engine.rows import Row
from ..errors import InputError, Question
from ..formatting import preview_list
from ..ids import are_among
from ..io.matching import NoCommonDocument
from ..io.parts import Part
from ..notes import Note, Remedy
from ..ragged import Array
from ..settings import Settings
from ..sources.base import Source
from ..sources.run import Run
from .fit_companions import is_flat, is_named_as_truth, share_of_first_hits
from .fit_runs import is_a_run, may_be_a_run
from .name_hints import stem
from .roles import ONE_FOR_EACH, ROLES, UNUSED
from .systems import System

# Reads again with a remedy, and returns what is then still wrong with the files concerned.
Trial = Callable[[Remedy], InputError | None]

# As in emb_shard1, emb-00001-of-00004 and img_emb/img_emb_1.
_SHARD = re.compile(r"(?<![a-z])(shard|part|rank)[_-]?\d+|\d-of-\d|(?<![^/:])(\w+_emb)/\2_\d+$")


def tried(question: Question, trial: Trial) -> Question:
    """Return the question with only the answers that lead on, each with all that it needs."""
    answers = {}
    for words, remedy in question.answers.items():
        error = trial(remedy) if remedy.is_complete else None
        while isinstance(error, Question) and (more := _only_way_on(remedy, error)):
            remedy = more
            error = trial(remedy)
        if error is None or (isinstance(error, Question) and error.fact != question.fact):
            answers[words] = remedy
    return Question(question.fact, answers)


def _only_way_on(remedy: Remedy, question: Question) -> Remedy | None:
    """Return the remedy together with the one choice of fields that must follow it."""
    ways = list(question.answers.values())
    if len(ways) != 1 or not ways[0].is_complete or ways[0].file != remedy.file:
        return None
    if {remedy.option, ways[0].option} != {"columns"} or ways[
        0
    ].value.keys() <= remedy.value.keys():
        return None
    return replace(remedy, value=remedy.value | ways[0].value)


def each_fault_once(errors: Iterable[InputError]) -> list[InputError]:
    """Files that have the same answers have the same fault, and make one question."""
    faults: dict[object, list[InputError]] = {}
    for error in {str(error): error for error in errors}.values():
        answers = error.answers if isinstance(error, Question) else {}
        ways = tuple((words, way.option, repr(way.value)) for words, way in answers.items())
        files = {way.file for way in answers.values()}
        faults.setdefault(ways if len(files - {None}) == 1 else str(error), []).append(error)
    return [_for_all(alike) for alike in faults.values()]


def _for_all(alike: Sequence[InputError]) -> InputError:
    first, *rest = alike
    if not (rest and isinstance(first, Question)):
        return first
    first_file = next(filter(None, (way.file for way in first.answers.values())))
    files = dict.fromkeys(way.file for error in rest for way in error.note.remedies)
    others = tuple(file for file in files if file and file != first_file)
    answers = {
        words: replace(way, other_files=others) if way.file else way
        for words, way in first.answers.items()
    }
    return (
        Question(f"{first.fact} So it is with {preview_list(others, 3)}.", answers)
        if others
        else first
    )


def all_at_once(errors: Sequence[InputError]) -> InputError:
    pieces = chain.from_iterable((" ", error.note) for error in errors)
    return errors[0] if len(errors) == 1 else InputError(*list(pieces)[1:])


def build_or_ask(
    kind: str, system: System, guessed: Mapping[Part, str], spare: Sequence[Part]
) -> Source:
    """Return a system's source, unless a role that was ``guessed`` for it is in doubt.

    The ``spare`` parts could play such a role, but no system took them.
    """
    truth = system.by_role.get("truth")
    is_bare = truth is not None and truth in guessed and not is_named_as_truth(truth)
    try:
        source = system.build()
    except InputError as error:
        if truth and is_bare and truth.name in str(error):
            way_out = {"If it is no ground truth": Remedy("role", UNUSED, truth.name)}
            fact = str(error).partition(" If so, ")[0]
            cures = error.note.remedies if fact != str(error) else []
            raise Question(fact, dict(zip(["If so"], cures, strict=False)) | way_out) from error
        run = system.by_role.get("run")
        if isinstance(error, NoCommonDocument) and run and run in guessed and not is_a_run(run):
            way_out = {"If it is no run": Remedy("role", UNUSED, run.name)}
            raise Question(error.fact, error.answers | way_out) from error
        raise
    for role, part in system.parts:
        if role in ONE_FOR_EACH and part in guessed:
            _ask_which(kind, system, source, role, [p for p in spare if guessed[p] == role])
    if truth and is_bare and is_flat(truth) and _is_its_own_argmax(system, source):
        raise Question(
            f"{truth.name} holds the very items that {source.name} ranks first.",
            {
                "If they are the ground truth": Remedy("role", "truth", truth.name),
                "If they are its predictions": Remedy("role", UNUSED, truth.name),
            },
        )
    query = system.by_role.get("query")
    if query and query in guessed and "gallery" not in system.by_role:
        _ask_if_stacked(query, list(guessed))
    if query and query in guessed:
        _ask_if_shards(query, [part for part, role in guessed.items() if role == "query"])
    qrels = system.by_role.get("qrels")
    if qrels and qrels in guessed and may_be_a_run(qrels, system.parts[0][1]):
        raise Question(
            f"Nothing is known to be the qrels, and {qrels.name} looks like one more run. If it "
            "is, add the qrels.",
            {"If all its documents are relevant": Remedy("role", "qrels", qrels.name)},
        )
    return source


def _ask_if_stacked(features: Part, parts: Sequence[Part]) -> None:
    """Re-identification code saves the queries on top of the gallery, with their number."""
    beside = (part.member for part in parts if part.file == features.file)
    if any("num_query" in words for words in (*beside, *features.notes)):
        raise Question(
            f"{features.file} has a num_query, so {features.name} may be the queries on top of "
            "the gallery. If it is, save the two apart, as query and gallery.",
            {"If each item searches all the others": Remedy("role", "query", features.name)},
        )


def _ask_if_shards(features: Part, queries: Sequence[Part]) -> None:
    """Shards of one set have the shapes of rival systems, but are named as pieces."""
    shards = [part.name for part in queries if _SHARD.search(stem(part.name))]
    if len(shards) > 1 and features.name in shards:
        apart = Remedy("role", "query", shards[0], tuple(shards[1:]))
        raise Question(
            f"{preview_list(shards, 3)} may be shards of one set. If they are, join each side's "
            "with np.concatenate, and save them as one file.",
            {"If each is a system": apart},
        )


def _is_its_own_argmax(system: System, source: Source) -> bool:
    if share_of_first_hits(source) < 1:
        return False
    without = replace(system, parts=tuple(pair for pair in system.parts if pair[0] != "truth"))
    return (assumed := without.built()) is None or assumed.digest != source.digest


def _ask_which(kind: str, system: System, source: Source, role: str, spare: Sequence[Part]) -> None:
    taken = system.by_role[role]
    equals = [part for part in spare if system.claim_on(role, part) == system.claim_on(role, taken)]
    others = ((part, system.taking(role, part).built()) for part in equals)
    rivals = [part for part, other in others if not other or other.digest != source.digest]
    rivals = [p for p in rivals if role == "qrels" or system.taking(role, p).built()]
    if not rivals or role.endswith("ids"):
        return
    names = [part.name for part in (taken, *rivals)]
    answers = {f"If it is {name}": Remedy("role", role, name) for name in names}
    if role == "qrels":
        answers["To use them together"] = Remedy("merge_judgments", True)
    noun = ROLES[kind][role].lower()
    raise Question(
        f"Any of {preview_list(names, 8)} could be the {noun}, and they differ.", answers
    )


def ask_if_misread(rows: Sequence[Row], systems: Mapping[str, System], is_set: bool) -> None:
    """Ask about files that rank no better than chance, and would with one correction.

    ``is_set`` if the user said for all systems what they are ranked by.
    """
    notes = {
        row.system: note
        for row in rows
        for note in row.result.notes
        if note.topic == CHANCE and note.remedies and row.system in systems
    }
    is_meant = is_set and len(notes) == len(systems)
    questions = (_correction(systems[name], note, is_meant) for name, note in notes.items())
    if asked := each_fault_once(filter(None, questions)):
        raise all_at_once(asked)


def _correction(system: System, note: Note, is_meant: bool) -> Question | None:
    (remedy,) = note.remedies
    lead = system.parts[0][1]
    if remedy.file is None:
        if is_meant or any(part.read_options.ranked_by for part in system.all_parts):
            return None
        by = {True: "distances", False: "similarities"}.get(remedy.value, remedy.value)
        remedy = Remedy("ranked_by", by, lead.name)
        as_it_is = replace(remedy, value=system.ranked_by)
    else:
        part = next(part for part in system.all_parts if part.name == remedy.file)
        if getattr(part.read_options, remedy.option) is not None:
            return None
        as_it_is = replace(remedy, value=False)
    fact = str(note).partition(" If so, ")[0]
    return Question(fact, {"If so": remedy, "If not": as_it_is})


def ask_if_most_are_missing(sources: Mapping[str, Source], settings: Settings) -> None:
    """Runs that all lack the same majority may have failed, or may be meant for a part alone."""
    if "missing" in dict(settings.changes):
        return
    if settings.preset and PRESETS[preset_named(settings.preset)].follows_tool:
        return
    tasks: dict[str, dict[str, Source]] = {}
    for name, source in sources.items():
        if isinstance(source, Run):
            tasks.setdefault(source.digest, {})[name] = source
    for runs in tasks.values():
        first, *others = runs.values()
        if others and (apart := _apart_from(first, runs)):
            raise Question(
                f"{next(iter(runs))} has no query in common with {preview_list(apart, 3)}, so "
                "they may be pieces of one run. If they are, join each run's in one file.",
                {"If each is a system, which failed on the rest": Remedy("missing", "zero")},
            )
        lacking = first.query_ids[first.missing_queries]
        for other in others:
            lacking = lacking[are_among(lacking, other.query_ids[other.missing_queries])]
        if 2 * len(lacking) > (judged := np.count_nonzero(~first.unjudged_queries)):
            raise Question(
                f"{preview_list(runs, 3)} {'all lack the same' if others else 'lacks'} "
                f"{len(lacking):,} of the {judged:,} judged queries ({preview_list(lacking, 3)}). "
                "Do they count?",
                {
                    "If only the others were meant to be run": Remedy("missing", "skip"),
                    "If these failed": Remedy("missing", "zero"),
                },
            )


def _apart_from(first: Source, runs: Mapping[str, Source]) -> list[str]:
    """Return the runs that answer none of the judged queries that the first one answers."""

    def answered(run: Source) -> Array:
        ids: Array = run.query_ids[~run.missing_queries & ~run.unjudged_queries]
        return ids

    of_first = answered(first)
    return [name for name, run in runs.items() if not are_among(answered(run), of_first).any()]
