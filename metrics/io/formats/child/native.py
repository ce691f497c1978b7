"""MATLAB, HDF5 and Excel files, through SciPy, h5py and openpyxl."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from .output import Array, Output, Unread, strides_of

_MAT_HEADER = 128
_MAT_COMPRESSED = 15
_MAT_BYTES = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}
_ATTRIBUTES = ("distance", "algo")  # as the nearest-neighbour benchmarks write them
_CELL_BYTES = 64
_NOT_PLAIN = "not a plain array"

Named = Iterator[tuple[str, Any]]


class UnreadError(Exception):
    """Why one array is passed over."""


def _written(arrays: Named, output: Output) -> dict[str, Array | Unread]:
    def describe(values: Any) -> Array | Unread:
        if isinstance(values, Unread):
            return values
        if values.dtype.kind not in "biufU":
            return Unread(f"an array of the type {values.dtype}")
        is_fortran = values.flags.f_contiguous
        span = output.write(values.ravel("F" if is_fortran else "C").view(np.uint8))
        shape = values.shape or (1,)
        return Array(span, values.dtype.str, shape, strides_of(shape, is_fortran), 0)

    return {name: describe(values) for name, values in arrays}


def _take_padded(values: Any, output: Output) -> None:
    """NumPy pads every text to the longest, at four bytes a character."""
    longest = max((len(value) for value in values if isinstance(value, str)), default=0)
    output.take("size", 4 * longest * len(values))


def _cells(cells: list[Any], shape: tuple[int, ...], output: Output) -> Any:
    """Return a MATLAB cell array as a plain one, if each cell holds one number or one text."""
    if not all(isinstance(c, np.ndarray) and c.size == 1 and not c.dtype.hasobject for c in cells):
        return Unread(_NOT_PLAIN)
    values = [cell.item() for cell in cells]
    _take_padded(values, output)
    return np.array(values).reshape(shape)


def read_mat(stream: BinaryIO, output: Output) -> Any:
    from scipy.io import loadmat, whosmat

    data = stream.read()
    # The declared shapes refuse an honest file at once; counting what inflates catches the rest.
    declared = [v for v in whosmat(io.BytesIO(data)) if v[2] != "sparse"]
    output.reach("size", sum(math.prod(s) * _MAT_BYTES.get(kind, 1) for _, s, kind in declared))
    _count_inflated(data, output)
    variables = loadmat(io.BytesIO(data), spmatrix=False)
    names = [name for name in variables if not name.startswith("__")]
    arrays = (pair for name in names for pair in _mat_arrays(name, variables.pop(name), output, 1))
    return _written(arrays, output), {}


def _count_inflated(data: bytes, output: Output) -> None:
    order = "<" if data[_MAT_HEADER - 2 : _MAT_HEADER] == b"IM" else ">"
    at = _MAT_HEADER
    size = 0
    while at + 8 <= len(data):
        kind, length = struct.unpack_from(order + "II", data, at)
        at += 8
        if kind == _MAT_COMPRESSED:
            # A variable's own tag states its length, and the parser reads no further.
            tag = zlib.decompressobj().decompress(data[at : at + 1024], 8)
            size += struct.unpack(order + "II", tag)[1]
            output.reach("size", size)
        at += length


def _mat_arrays(name: str, value: Any, output: Output, depth: int) -> Named:
    output.take("members", 1)
    output.reach("depth", depth)
    if hasattr(value, "toarray"):
        yield name, _dense(value.tocsc(), output)
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _mat_arrays(f"{name}.{field}", value.flat[0][field], output, depth + 1)
    elif value.dtype.kind == "U":
        yield name, np.char.rstrip(value)
    elif value.dtype.hasobject:
        yield name, _cells(list(value.flat), value.shape, output)
    else:
        yield name, value


def _dense(matrix: Any, output: Output) -> Any:
    output.take("size", math.prod(matrix.shape) * matrix.dtype.itemsize)
    matrix.check_format()
    return matrix.toarray()


def read_hdf5(stream: BinaryIO, output: Output) -> Any:
    import h5py

    data = stream.read()
    with h5py.File(io.BytesIO(data), "r") as file:
        arrays = _written(
            _Hdf5(file, data.startswith(b"MATLAB"), output).visit(file, "", 1), output
        )
        said = {key: file.attrs[key] for key in _ATTRIBUTES if key in file.attrs}
    return arrays, {k: str(v.decode() if isinstance(v, bytes) else v)[:50] for k, v in said.items()}


class _Hdf5:
    def __init__(self, file: Any, is_matlab: bool, output: Output) -> None:
        self.file = file
        self.is_matlab = is_matlab
        self.output = output

    def visit(self, group: Any, prefix: str, depth: int) -> Named:
        import h5py

        self.output.reach("depth", depth)
        for key in group:
            if key.startswith("#"):  # MATLAB's own bookkeeping
                continue
            self.output.take("members", 1)
            name = prefix + key
            try:
                item = self._member(group, key)
                if "MATLAB_sparse" in item.attrs:
                    yield name, self._sparse(item)
                elif isinstance(item, h5py.Group):
                    yield from self.visit(item, f"{name}/", depth + 1)
                elif item.attrs.get("MATLAB_class") == b"cell" and h5py.check_ref_dtype(item.dtype):
                    references = self._stored(item).T
                    cells = [self._array(self.file[reference]) for reference in references.flat]
                    yield name, _cells(cells, references.shape, self.output)
                else:
                    yield name, self._array(item)
            except UnreadError as reason:
                yield name, Unread(str(reason))

    def _member(self, group: Any, key: str) -> Any:
        import h5py

        # Links and outside storage could name any file on the server.
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            raise UnreadError("a link, which is never followed")
        return group[key]

    def _stored(self, dataset: Any) -> Any:
        import h5py

        if not isinstance(dataset, h5py.Dataset):
            raise UnreadError(_NOT_PLAIN)
        if dataset.external or dataset.is_virtual:
            raise UnreadError("stored in another file, which is never read")
        largest = max(dataset.size or 0, math.prod(dataset.chunks or ()))
        self.output.take("size", largest * dataset.dtype.itemsize)
        if h5py.check_string_dtype(dataset.dtype):
            texts = np.asarray(dataset.asstr(errors="replace")[()], dtype=object)
            _take_padded(texts.ravel(), self.output)
            return texts.astype(str)
        if dataset.dtype.kind not in "biuf" and not h5py.check_ref_dtype(dataset.dtype):
            raise UnreadError(_NOT_PLAIN)
        return np.asarray(dataset[()])

    def _array(self, dataset: Any) -> Any:
        values = self._stored(dataset)
        if values.dtype.hasobject or "MATLAB_object_decode" in dataset.attrs:
            raise UnreadError(_NOT_PLAIN)
        is_text = dataset.attrs.get("MATLAB_class") == b"char"
        if dataset.attrs.get("MATLAB_empty"):  # what it stores is its shape
            if is_text:
                return np.array([""])
            raise UnreadError("empty")
        if is_text:  # a column of UTF-16 units for each text
            self.output.take("size", 4 * values.size)
            rows = np.atleast_2d(values.T).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows])
        return values.T if self.is_matlab else values

    def _sparse(self, group: Any) -> Any:
        """Return MATLAB's compressed columns as a dense array.

        A matrix of zeros has neither rows nor values.
        """
        from scipy import sparse

        starts, rows, values = (
            self._array(self._member(group, key)).ravel() if key in group else np.zeros(0)
            for key in ("jc", "ir", "data")
        )
        shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
        matrix = sparse.csc_array((values, rows.astype(np.int64), starts.astype(np.int64)), shape)
        return _dense(matrix, self.output)


def read_workbook(stream: BinaryIO, output: Output) -> Any:
    """Return each sheet's rows that hold something, by their numbers."""
    import openpyxl

    sheets: dict[str, Any] = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(stream.read()), read_only=True, data_only=True):
        if sheet.sheet_state != "visible":
            sheets[sheet.title] = Unread("a hidden sheet")
            continue
        sheet.reset_dimensions()  # writers often state them wrongly
        rows = {}
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [c if isinstance(c, str | int | float | None) else str(c) for c in row]
            while cells and cells[-1] is None:  # a cell that is only formatted
                cells.pop()
            if cells:
                # A workbook stores a repeated text once, but here each cell gets its own.
                text = sum(len(cell) for cell in cells if isinstance(cell, str))
                output.take("size", _CELL_BYTES * (len(cells) + 1) + 2 * text)
                rows[number] = cells
        if rows:
            output.take("members", 1)
            sheets[sheet.title] = rows
    return sheets


PARSERS = {"MATLAB": read_mat, "HDF5": read_hdf5, "Excel": read_workbook}
