"""From a heap of files to systems: the one description of the inputs, and the guesses behind it.

The command line and the pages take the names below from here, and nothing from ``metrics.io``.
"""

from ..io.doubts import GUESSES
from ..io.files import File, name_of
from ..io.folder import MOST_LISTED, Folder
from ..io.folder import VARIABLE as FOLDER_VARIABLE
from ..io.opening import only_part, parts_at
from ..io.parts import LAYOUTS, NO_FIELD, Part, graded_words
from ..io.pieces import for_role, whole_of
from ..io.progress import watched_reading
from ..io.table import Table
from . import folders
from .captions import Captions
from .choices import BESIDE, conventions_for, presets_for, reading_of, settings_of, usual_ks
from .description import Inputs
from .distances import RANKED_BY
from .extras import Extras
from .fit_runs import is_pool
from .given import Input, corrected_inputs, inputs_in, is_meant
from .kinds import guess_kind
from .mapping import FieldMap, field_map, first_query, question_of
from .opening import Location, open_inputs
from .previews import preview, read_as
from .roles import EXTRAS, NAMED, ROLES, UNUSED
from .systems import System
from .workspace import Workspace

__all__ = [
    "BESIDE",
    "EXTRAS",
    "FOLDER_VARIABLE",
    "GUESSES",
    "LAYOUTS",
    "MOST_LISTED",
    "NAMED",
    "NO_FIELD",
    "RANKED_BY",
    "ROLES",
    "UNUSED",
    "Captions",
    "Extras",
    "FieldMap",
    "File",
    "Folder",
    "Input",
    "Inputs",
    "Location",
    "Part",
    "System",
    "Table",
    "Workspace",
    "conventions_for",
    "corrected_inputs",
    "field_map",
    "first_query",
    "folders",
    "for_role",
    "graded_words",
    "guess_kind",
    "inputs_in",
    "is_meant",
    "is_pool",
    "name_of",
    "only_part",
    "open_inputs",
    "parts_at",
    "presets_for",
    "preview",
    "question_of",
    "read_as",
    "reading_of",
    "settings_of",
    "usual_ks",
    "watched_reading",
    "whole_of",
]
