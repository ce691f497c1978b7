"""Look up many ids at once. For text, pandas' ``isin`` makes a Python object of each."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .ragged import Array


def are_among(ids: Any, others: Any) -> Array:
    """Mark the ids that are among the others. Both are text, in an index, series or array."""
    asked, wanted = (pa.array(texts).cast(pa.large_string()) for texts in (ids, others))
    return np.asarray(pc.is_in(asked, wanted))
