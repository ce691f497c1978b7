"""From a heap of files to systems: the one description of the inputs, and the guesses behind it.

The command line and the pages take the names below from here, and nothing from ``metrics.io``.
"""

from ..io.disk import name_of
from ..io.entry_columns import FIELDS
from ..io.files import File, open_path
from ..io.folder import MOST_LISTED, Folder
from ..io.folder import VARIABLE as FOLDER_VARIABLE
from ..io.opening import only_part, parts_at
from ..io.parts import LAYOUTS, Part
from ..io.table import Table
from .captions import Captions
from .choices import BESIDE, conventions_for, presets_for, reading_of, settings_of, usual_ks
from .description import GUESSES, Input, Inputs, inputs_in
from .distances import RANKED_BY
from .extras import Extras
from .opening import Location, open_inputs
from .previews import column_roles, preview, read_as
from .roles import EXTRAS, ROLES, UNUSED, guess_kind
from .run_roles import is_pool
from .systems import NAMED, System
from .workspace import Workspace

__all__ = [
    "BESIDE",
    "EXTRAS",
    "FIELDS",
    "FOLDER_VARIABLE",
    "GUESSES",
    "LAYOUTS",
    "MOST_LISTED",
    "NAMED",
    "RANKED_BY",
    "ROLES",
    "UNUSED",
    "Captions",
    "Extras",
    "File",
    "Folder",
    "Input",
    "Inputs",
    "Location",
    "Part",
    "System",
    "Table",
    "Workspace",
    "column_roles",
    "conventions_for",
    "guess_kind",
    "inputs_in",
    "is_pool",
    "name_of",
    "only_part",
    "open_inputs",
    "open_path",
    "parts_at",
    "presets_for",
    "preview",
    "read_as",
    "reading_of",
    "settings_of",
    "usual_ks",
]
