"""The child of ``isolated.py``: a file on standard input; a JSON line and .npy blocks out.

It runs as a script and imports nothing of the package.
"""

import io
import json
import math
import struct
import sys
import zlib
from typing import Any

import numpy as np

_MAT_HEADER = 128
_MAT_COMPRESSED = 15
_MAT_BYTES = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}


class PastLimitError(Exception):
    pass


class Contents:
    def __init__(self, size: int, members: int, depth: int) -> None:
        self.limits = {"size": size, "members": members, "depth": depth}
        self.used = dict.fromkeys(self.limits, 0)
        self.arrays: dict[str, Any] = {}
        self.sheets: dict[str, Any] = {}
        self.skipped: list[str] = []
        self.distance: str | None = None  # as an ann-benchmarks file names it

    def reach(self, key: str, amount: int) -> None:
        self.used[key] = max(self.used[key], amount)
        if amount > self.limits[key]:
            raise PastLimitError

    def take(self, key: str, amount: int) -> None:
        self.reach(key, self.used[key] + amount)

    def take_padded(self, values: Any) -> None:
        """NumPy pads every text to the longest, at four bytes a character."""
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        self.take("size", 4 * longest * len(values))


def read_mat(data: bytes, contents: Contents) -> None:
    from scipy import io as scipy_io

    # The declared shapes refuse an honest file at once; counting what inflates catches the rest.
    declared = [v for v in scipy_io.whosmat(io.BytesIO(data)) if v[2] != "sparse"]
    contents.reach("size", sum(math.prod(s) * _MAT_BYTES.get(kind, 1) for _, s, kind in declared))
    _count_inflated(data, contents)
    for name, value in scipy_io.loadmat(io.BytesIO(data), spmatrix=False).items():
        if not name.startswith("__"):
            _add_mat_value(name, value, contents, 1)


def _count_inflated(data: bytes, contents: Contents) -> None:
    order = "<" if data[_MAT_HEADER - 2 : _MAT_HEADER] == b"IM" else ">"
    at, size = _MAT_HEADER, 0
    while at + 8 <= len(data):
        kind, length = struct.unpack_from(order + "II", data, at)
        at += 8
        if kind == _MAT_COMPRESSED:
            # A variable's own tag states its length, and the parser reads no further.
            tag = zlib.decompressobj().decompress(data[at : at + 1024], 8)
            size += struct.unpack(order + "II", tag)[1]
            contents.reach("size", size)
        at += length


def _add_mat_value(name: str, value: Any, contents: Contents, depth: int) -> None:
    contents.take("members", 1)
    contents.reach("depth", depth)
    if hasattr(value, "toarray"):
        contents.take("size", math.prod(value.shape) * value.dtype.itemsize)
        value = value.tocsc()
        value.check_format()
        contents.arrays[name] = value.toarray()
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            _add_mat_value(f"{name}.{field}", value.flat[0][field], contents, depth + 1)
    elif value.dtype.kind == "U":
        contents.arrays[name] = np.char.rstrip(value)
    elif not value.dtype.hasobject:
        contents.arrays[name] = value
    else:
        _add_cells(name, list(value.flat), value.shape, contents)


def _add_cells(name: str, cells: list[Any], shape: tuple[int, ...], contents: Contents) -> None:
    """A MATLAB cell array, if each cell holds one number or one text."""
    if all(isinstance(c, np.ndarray) and c.size == 1 and not c.dtype.hasobject for c in cells):
        values = [cell.item() for cell in cells]
        contents.take_padded(values)
        contents.arrays[name] = np.array(values).reshape(shape)
    else:
        contents.skipped.append(f"{name} is not a plain array")


def read_hdf5(data: bytes, contents: Contents) -> None:
    import h5py

    with h5py.File(io.BytesIO(data), "r") as file:
        _Hdf5(file, data.startswith(b"MATLAB"), contents).visit(file, "", 1)
        distance = file.attrs.get("distance")
        if isinstance(distance, bytes):
            distance = distance.decode(errors="replace")
        contents.distance = distance[:50] if isinstance(distance, str) else None


class UnreadError(Exception):
    """Why one array is passed over, to follow its name."""


class _Hdf5:
    def __init__(self, file: Any, is_matlab: bool, contents: Contents) -> None:
        self.file, self.is_matlab, self.contents = file, is_matlab, contents

    def visit(self, group: Any, prefix: str, depth: int) -> None:
        import h5py

        self.contents.reach("depth", depth)
        for key in group:
            if key.startswith("#"):  # MATLAB's own bookkeeping
                continue
            self.contents.take("members", 1)
            name = prefix + key
            try:
                item = self._member(group, key)
                if "MATLAB_sparse" in item.attrs:
                    self.contents.arrays[name] = self._sparse(item)
                elif isinstance(item, h5py.Group):
                    self.visit(item, f"{name}/", depth + 1)
                elif item.attrs.get("MATLAB_class") == b"cell" and h5py.check_ref_dtype(item.dtype):
                    references = self._stored(item).T
                    cells = [self._array(self.file[one]) for one in references.flat]
                    _add_cells(name, cells, references.shape, self.contents)
                else:
                    self.contents.arrays[name] = self._array(item)
            except UnreadError as reason:
                self.contents.skipped.append(f"{name} {reason}")

    def _member(self, group: Any, key: str) -> Any:
        import h5py

        # Links and outside storage could name any file on the server.
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            raise UnreadError("is a link, which is never followed")
        return group[key]

    def _stored(self, dataset: Any) -> Any:
        import h5py

        if not isinstance(dataset, h5py.Dataset):
            raise UnreadError("is not a plain array")
        if dataset.external or dataset.is_virtual:
            raise UnreadError("is stored in another file, which is never read")
        largest = max(dataset.size or 0, math.prod(dataset.chunks or ()))
        self.contents.take("size", largest * dataset.dtype.itemsize)
        if h5py.check_string_dtype(dataset.dtype):
            texts = np.asarray(dataset.asstr(errors="replace")[()], dtype=object)
            self.contents.take_padded(texts.ravel())
            return texts.astype(str)
        if dataset.dtype.kind not in "biuf" and not h5py.check_ref_dtype(dataset.dtype):
            raise UnreadError("is not a plain array")
        return np.asarray(dataset[()])

    def _array(self, dataset: Any) -> Any:
        values = self._stored(dataset)
        if values.dtype.hasobject or "MATLAB_object_decode" in dataset.attrs:
            raise UnreadError("is not a plain array")
        is_text = dataset.attrs.get("MATLAB_class") == b"char"
        if dataset.attrs.get("MATLAB_empty"):  # what it stores is its shape
            if is_text:
                return np.array([""])
            raise UnreadError("is empty")
        if is_text:  # a column of UTF-16 units for each text
            self.contents.take("size", 4 * values.size)
            rows = np.atleast_2d(values.T).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows])
        return values.T if self.is_matlab else values

    def _sparse(self, group: Any) -> Any:
        """Compressed columns. A matrix of zeros has neither rows nor values."""
        from scipy import sparse

        starts, rows, values = (
            self._array(self._member(group, key)).ravel() if key in group else np.zeros(0)
            for key in ("jc", "ir", "data")
        )
        shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
        self.contents.take("size", math.prod(shape) * values.dtype.itemsize)
        matrix = sparse.csc_array((values, rows.astype(np.int64), starts.astype(np.int64)), shape)
        matrix.check_format()
        return matrix.toarray()


def read_workbook(data: bytes, contents: Contents) -> None:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        if sheet.sheet_state != "visible":
            contents.skipped.append(f"the sheet {sheet.title} is hidden")
            continue
        sheet.reset_dimensions()  # writers often state them wrongly
        rows = []
        for row in sheet.iter_rows(values_only=True):
            # A workbook stores a repeated text once, but here each cell gets its own.
            text = sum(len(cell) for cell in row if isinstance(cell, str))
            contents.take("size", 64 * (len(row) + 1) + 2 * text)
            rows.append(row)
        if any(cell is not None for row in rows for cell in row):
            contents.take("members", 1)
            contents.sheets[sheet.title] = rows


def main(kind: str, *bounds: str) -> None:
    contents = Contents(*map(int, bounds))
    reader = {"MATLAB": read_mat, "HDF5": read_hdf5, "Excel": read_workbook}[kind]
    error, blocks, out_of_memory = "", {}, False
    try:
        reader(sys.stdin.buffer.read(), contents)
        for name in list(contents.arrays):
            blocks[name] = io.BytesIO()
            np.save(blocks[name], contents.arrays.pop(name), allow_pickle=False)
    except Exception as failure:
        out_of_memory = isinstance(failure, MemoryError | PastLimitError)
        error, blocks, contents.sheets = str(failure) or type(failure).__name__, {}, {}
    arrays = [(name, block.tell()) for name, block in blocks.items()]
    report = {
        "error": error,
        "out_of_memory": out_of_memory,
        "arrays": arrays,
        "sheets": contents.sheets,
        "skipped": contents.skipped,
        "distance": contents.distance,
    }
    sys.stdout.buffer.write(json.dumps(report | contents.used, default=str).encode() + b"\n")
    for block in blocks.values():
        sys.stdout.buffer.write(block.getbuffer())


if __name__ == "__main__":
    main(*sys.argv[1:])
