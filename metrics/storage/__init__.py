"""Evaluations that outlast a browser tab. docs/sharing.md says what is stored, and for how long."""

from ..home import is_storing
from .evaluations import (
    DAYS_KEPT,
    Description,
    deletable,
    delete,
    keep,
    new_id,
    open_evaluation,
    reopen_mapped,
    use,
)
from .joining import with_saved_system
from .saved import (
    Saved,
    delete_saved,
    list_again,
    open_saved,
    rename,
    save,
    saved_evaluations,
    titles_of,
)

__all__ = [
    "DAYS_KEPT",
    "Description",
    "Saved",
    "deletable",
    "delete",
    "delete_saved",
    "is_storing",
    "keep",
    "list_again",
    "new_id",
    "open_evaluation",
    "open_saved",
    "rename",
    "reopen_mapped",
    "save",
    "saved_evaluations",
    "titles_of",
    "use",
    "with_saved_system",
]
