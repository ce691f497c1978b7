"""The apostrophe that keeps a spreadsheet from running an exported text, and its removal."""

import re

import pyarrow.compute as pc

from .table import Column

# Text that already has such apostrophes gets one more, so that removing one is always right.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
NEEDS_ESCAPE = re.compile(rf"^(?![+-]?\d+\.?\d*$)(?={_FORMULA})")


def unescaped(ids: Column) -> Column:
    if not pc.any(pc.starts_with(ids, "'")).as_py():
        return ids
    return pc.replace_substring_regex(ids, f"^'({_FORMULA})", r"\1")
