"""The screen that gives the fields of a table or log their roles, and shows the effect at once."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from metrics import InputError
from metrics.formatting import pluralize, preview_list
from metrics.inputs.mapping import FieldMap, field_map, first_query, question_of
from metrics.io.parts import NO_FIELD

from ..state.page_state import PageState
from .messages import literal, offer_cures, show_warning
from .remedies import FIELD_ROLES, MAP_FIELDS, READ_OPTIONS, wording_on_screen

_OF_RECORDS = ("query", "results", "relevant", "system", "question", "answer_score", "latency")
_FOR_SHOWING = ("question", "passage", "answer_score", "latency")  # they change no score
_OF_ONE_FIELD = ("rank", "grade", "question", "answer_score", "latency")
_REMEMBERED = ("columns", "grades", "header")
_HELP = {
    "query": "The query's id, or its text. Several fields name it together.",
    "results": "The list that the system returned, best first. Several are several systems.",
    "relevant": "The right document, or a list of them.",
    "system": "The name of the system, if the file holds several. Several fields name it together.",
    "doc": "The id by which a result is looked up in the judgments.",
    "rank": "Lower is better.",
    "score": "Higher is better. Several scores are several systems.",
    "distance": "Lower is better.",
    "grade": "How relevant a document is: a number, a flag or a word.",
    "question": "The text to show for the query.",
    "passage": "The text to show for a result.",
    "answer_score": "How good the answer was. Higher is better.",
    "latency": "How long the query took, in milliseconds unless its name says seconds.",
}


def map_fields_if_needed(state: PageState) -> None:
    """Show the screen in place of the results, on request or for a file that is not understood."""
    mapping, roles = state.mapping, state.inputs.roles
    waiting = {n: item.part for n, item in state.items.items() if n not in mapping.closed}
    if mapping.shown not in state.items:
        asking = (n for n, part in waiting.items() if question_of(state.inputs, part))
        mapping.shown = next(asking, None)
    if mapping.shown is not None:
        _show_screen(state, mapping.shown)
        st.stop()
    for number, part in waiting.items():
        if part.sheet is not None and number == state.of_one_sheet(number)[0]:
            _offer_earlier(state, number, may_decline=True)
    if state.inputs.lacking == "the qrels":
        runs = (n for n, item in state.items.items() if roles[item.part] == "run")
        for number in runs:
            if state.items[number].part.sheet is not None:
                _offer_screen(state, number)
                break


def _offer_screen(state: PageState, number: int) -> None:
    fields = field_map(state.items[number].part)
    if fields.has_lists:
        with st.container(horizontal=True, vertical_alignment="center"):
            question = f"Does {fields.name} itself say which results are relevant?"
            st.markdown(literal(question), width="content")
            st.button(MAP_FIELDS, state.key("map"), on_click=state.mapping.show, args=(number,))


def _show_screen(state: PageState, number: int) -> None:
    fields = field_map(state.items[number].part)
    parts = [state.items[n].part for n in state.of_one_sheet(number)]
    question = next(filter(None, (question_of(state.inputs, part) for part in parts)), None)
    st.subheader(literal(f"The fields of {fields.name}"), anchor=False)
    _offer_earlier(state, number)
    st.dataframe(fields.records, hide_index=True, alt="The first records of the file")
    pickers, effect = st.columns(2, gap="large")
    with pickers:
        if fields.header is False or parts[0].read_options.header is not None:
            store = partial(_set_header, state, number)
            binding = state.choices.bindings.bind(f"map.{number}.header", fields.header, store)
            st.checkbox("The first row is a header", bool(fields.header), **binding)
        _choose_fields(state, number, fields)
        _choose_grades(state, number, fields)
    with effect:
        if question:
            st.warning(literal(question.worded(wording_on_screen)), icon=":material/warning:")
            offer_cures(question, state)
        else:
            _show_first_query(state, number)
        st.button(
            "Leave it for now" if question else "Done",
            state.key("mapped"),
            on_click=_finish,
            args=(state, number),
            type="secondary" if question else "primary",
        )


def _set_header(state: PageState, number: int, is_header: bool | None) -> None:
    state.correct(number, header=is_header)


def _choose_fields(state: PageState, number: int, fields: FieldMap) -> None:
    roles = [role for role in FIELD_ROLES if role not in _FOR_SHOWING]
    if not fields.has_lists:  # a row for each result
        roles.sort(key=lambda role: role in ("results", "relevant", "system"))
    _choose_in_pairs(state, number, fields, roles)
    with st.expander("Texts, answer scores and latency", type="compact"):
        _choose_in_pairs(state, number, fields, _FOR_SHOWING)


def _choose_in_pairs(state: PageState, number: int, fields: FieldMap, roles: Sequence[str]) -> None:
    chosen = state.items[number].part.chosen
    for start in range(0, len(roles), 2):
        for role, column in zip(roles[start : start + 2], st.columns(2), strict=False):
            offered = fields.of_records if role in _OF_RECORDS else fields.of_documents
            choice = chosen.get(role)
            picked = []
            if choice is not None:
                picked = [choice] if choice in offered else choice.split(",")
            options = list(dict.fromkeys([*offered, *picked, NO_FIELD]))
            inferred = "" if choice else ", ".join(fields.found.get(role, [NO_FIELD]))
            store = partial(_assign, state, number, role)
            binding = state.choices.bindings.bind(f"map.{number}.{role}", picked, store, options)
            column.multiselect(
                FIELD_ROLES[role],
                options,
                picked,
                help=_HELP[role],
                placeholder=f"Auto: {inferred}",
                select_all=False,
                **binding,
            )


def _assign(state: PageState, number: int, role: str, picked: list[str]) -> None:
    if role in _OF_ONE_FIELD or NO_FIELD in picked:
        picked = picked[-1:]
    state.assign(number, {role: ",".join(picked) or None})


def _choose_grades(state: PageState, number: int, fields: FieldMap) -> None:
    given = dict(state.items[number].part.read_options.grades)
    words = list(dict.fromkeys([*fields.words, *given]))
    if not words:
        return

    def store(word: str, grade: float | None) -> None:
        now = dict(state.items[number].part.read_options.grades) | {word: grade}
        state.correct(number, grades=tuple((w, g) for w, g in now.items() if g is not None))

    st.caption("Give each word its grade. 0 is not relevant.")
    with st.container(horizontal=True):
        for word in words:
            name = f"map.{number}.grades.{word}"
            grade = given.get(word)
            binding = state.choices.bindings.bind(name, grade, partial(store, word))
            step = 0.5 if isinstance(grade, float) else 1
            st.number_input(literal(word), value=grade, step=step, width=130, **binding)


def _show_first_query(state: PageState, number: int) -> None:
    """A run with its own judgments, or else with another file's. Qrels show their own rows."""
    roles = state.inputs.roles
    of_file = [state.items[n].part for n in state.of_one_sheet(number)]
    parts = [part for part in (*of_file, *roles) if not question_of(state.inputs, part)]
    runs, qrels = ([part for part in parts if roles[part] == role] for role in ("run", "qrels"))
    if not any(part in of_file for part in (*runs, *qrels)):
        st.info("This file is not used as a run or as qrels. Change its role under Adjust.")
        return
    runs = [part for part in runs if part in of_file]
    try:
        query, results, missed = first_query(runs, qrels)
    except InputError as error:
        show_warning(error.note, state)
        return
    st.markdown("**The first query, as it is read**")
    st.text(query)
    st.dataframe(results, hide_index=True, placeholder="", alt="The first query's results")
    said = [
        f"The file holds {pluralize(n, 'system')}." for n in [len({*of_file} & {*runs})] if n > 1
    ]
    if not qrels:
        said.append("Nothing says yet which are relevant: choose a field, or add the qrels.")
    elif missed and runs:
        said.append(f"Relevant, but not among these: {preview_list(missed)}.")
    if said:
        st.caption(literal(" ".join(said)))
    if missed and runs:
        choose_chunk_separator(state, number, "map")


def choose_chunk_separator(state: PageState, number: int, place: str) -> None:
    separator = state.items[number].part.read_options.chunk_separator or ""
    st.text_input(
        READ_OPTIONS["chunk_separator"],
        separator,
        help="For chunks against whole documents: with #, faq.md#3 counts as faq.md.",
        width=160,
        **state.choices.bindings.bind(f"{place}.{number}.chunks", separator, state.cut_chunks),
    )


def _finish(state: PageState, number: int) -> None:
    if number in state.items:
        part = state.items[number].part
        options = {name: getattr(part.read_options, name) for name in _REMEMBERED}
        if any(options.values()):
            fields = field_map(part)
            state.mapping.earlier[fields.signature] = fields.name, options
        state.mapping.close(*state.of_one_sheet(number))


def _offer_earlier(state: PageState, number: int, may_decline: bool = False) -> None:
    part = state.items[number].part
    if not state.mapping.earlier or any(
        getattr(part.read_options, option) for option in _REMEMBERED
    ):
        return
    fields = field_map(part)
    if fields.signature not in state.mapping.earlier:
        return
    name, options = state.mapping.earlier[fields.signature]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(literal(f"{fields.name} has the same fields as {name}, which you mapped."))
        same = partial(state.correct, number, **options)
        st.button("Read it the same way", state.key("same", number), on_click=same, type="primary")
        if may_decline:
            decline = partial(state.mapping.close, *state.of_one_sheet(number))
            st.button("No", state.key("not_same", number), on_click=decline)
