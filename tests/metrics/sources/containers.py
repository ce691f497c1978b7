"""The containers in which a program may hold the same values."""

import numpy as np
import pandas as pd


class Tensor:
    """Like a PyTorch tensor with a gradient: NumPy can have it only once it is detached."""

    def __init__(self, values, detached=False):
        self._values, self._detached = np.asarray(values), detached
        self.shape, self.dtype = self._values.shape, f"torch.{self._values.dtype}"

    def detach(self):
        return Tensor(self._values, True)

    def cpu(self):
        return self

    def numpy(self):
        assert self._detached
        return self._values


CONTAINERS = {
    "list": list,
    "tuple": lambda rows: tuple(tuple(row) if isinstance(row, list) else row for row in rows),
    "array": np.array,
    "objects": lambda rows: np.array(rows, dtype=object),
    "iterator": iter,
    "tensor": Tensor,
    "tensors": lambda rows: [Tensor(row) for row in rows],
    "series": pd.Series,
    "frame": pd.DataFrame,
}
