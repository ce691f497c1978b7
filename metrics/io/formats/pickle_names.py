"""The fixed list of names that a pickle may use, and the function of ours that stands for each.

A name is only ever a key of these tables. Nothing that a file names is imported or called.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...formatting import printable, shortened
from .pickle_arrays import NumpyType, Storage, numpy_array, raw, tensor, whole_numbers
from .pickle_opcodes import Cursor, next_value
from .pickle_values import VALUE_BYTES, Allowance, Pending, Unordered, Unread, put

_OLD_PYTORCH_MARK = 0x1950A86A20F9469CFC6C
_OTHER_SPELLINGS = {
    "__builtin__": "builtins",
    "numpy.core.multiarray": "numpy._core.multiarray",
    "numpy.core.numeric": "numpy._core.numeric",
}
# Each kind of storage, with the type and the bytes of one value.
_STORAGES = {
    "torch.storage.UntypedStorage": ("uint8", 1),
    "torch.BoolStorage": ("bool", 1),
    "torch.ByteStorage": ("uint8", 1),
    "torch.CharStorage": ("int8", 1),
    "torch.ShortStorage": ("int16", 2),
    "torch.IntStorage": ("int32", 4),
    "torch.LongStorage": ("int64", 8),
    "torch.BFloat16Storage": ("bfloat16", 2),
    "torch.HalfStorage": ("float16", 2),
    "torch.FloatStorage": ("float32", 4),
    "torch.DoubleStorage": ("float64", 8),
    "torch.ComplexFloatStorage": ("complex64", 8),
    "torch.ComplexDoubleStorage": ("complex128", 16),
    "torch.QInt8Storage": ("qint8", 1),
    "torch.QInt32Storage": ("qint32", 4),
    **{f"torch.QUInt{bits}Storage": (f"quint{bits}", 1) for bits in ("8", "4x2", "2x4")},
}
# These may be mentioned, as the type of an array or the default of a dict, but not called.
_LABELS = {
    *_STORAGES,
    *(f"numpy.{name}" for name in ("ndarray", "matrix", "memmap")),
    *(f"builtins.{name}" for name in ("list", "dict", "int", "long", "float", "str")),
    *(f"torch.per_{name}_affine" for name in ("tensor", "channel")),
}
_TENSOR_TYPE = re.compile(r"torch\.(bool|(q?u?int|b?float|complex|bits)\d\w{0,20})", re.ASCII)
_UNREAD = {
    "builtins.complex": "a complex number",
    "torch.device": "a device",
    "torch.serialization._get_layout": "a layout",
    "torch._utils._rebuild_qtensor": "a quantized tensor",
    "torch._utils._rebuild_sparse_tensor": "a sparse tensor",
    "torch._utils._rebuild_nested_tensor": "a nested tensor",
    "torch._utils._rebuild_meta_tensor_no_storage": "a tensor with no values",
}
_HOW_TO_SAVE = {
    "pandas": 'frame.to_parquet("data.parquet")',
    "scipy": 'np.save("data.npy", matrix.toarray())',
}
_SAVE_PLAINLY = 'np.save("data.npy", np.asarray(data)), or torch.save({"scores": tensor}, "a.pt")'


@dataclass(frozen=True)
class Name:
    text: str


class Reader:
    """Reads the pickles of one file, and keeps the storages that they mention."""

    def __init__(self, allowance: Allowance, is_inner: bool = False) -> None:
        self.allowance = allowance
        self.storages: dict[str, Storage] = {}
        self.is_inner = is_inner

    def read(self, data: memoryview) -> Any:
        """One pickle; or, as PyTorch wrote before 1.6, five of them and then the storages."""
        cursor = Cursor(data)
        value = next_value(cursor, self)
        if type(value) is int and value == _OLD_PYTORCH_MARK:
            _, _, value, keys = (next_value(cursor, self) for _ in range(4))
            for key in map(_text, keys):
                cursor.view(8)  # the number of values, which the pickle has given already
                self.storages[key].data = cursor.view(self.storages[key].size)
        if cursor.at < len(data):
            raise InputError(
                f"{self.allowance.name} goes on after the end of its first pickle. If it was "
                "written by several calls of pickle.dump, save one list or dict in their place."
            )
        return value

    def find(self, module: str, name: str) -> Name:
        text = f"{_OTHER_SPELLINGS.get(_text(module), module)}.{_text(name)}"
        if text in _BUILDERS or text in _UNREAD or text in _LABELS or _TENSOR_TYPE.fullmatch(text):
            return Name(text)
        raise self._refusal(f"{module}.{name}")

    def call(self, name: Any, arguments: Any) -> Any:
        if not isinstance(name, Name) or not isinstance(arguments, tuple) or len(arguments) > 16:
            raise ValueError("it calls what is no function")
        if name.text in _UNREAD:
            return Unread(_UNREAD[name.text])
        if name.text not in _BUILDERS:
            raise self._refusal(name.text)
        return _BUILDERS[name.text](self, *arguments)

    def fill(self, target: Any, state: Any) -> None:
        """Arrays and their types are pickled empty, and then given their state."""
        if isinstance(target, NumpyType) and _text(state[1]) in ("<", ">", "|", "="):
            target.byte_order = state[1]
        elif isinstance(target, Pending) and target.make is None:
            shape, kind, fortran, data = state[-4:]
            target.make = lambda: numpy_array(self.allowance, kind, shape, bool(fortran), data)
        elif not isinstance(target, dict):  # a state_dict carries the versions of its layers
            raise ValueError("it sets the state of what has none")

    def storage(self, reference: Any) -> Storage:
        word, name, key, _device, count, *view = reference[:6]
        if _text(word) != "storage" or not isinstance(name, Name) or any(view):
            raise ValueError("it refers to what is no storage")
        kind, each = _STORAGES[name.text]
        size = whole_numbers((count,))[0] * each
        storage = self.storages.setdefault(_text(key), Storage(kind, size))
        if size and (storage.kind, storage.size) != (kind, size):
            raise ValueError("a storage has two types or sizes")
        return storage

    def _refusal(self, name: str) -> InputError:
        code = _HOW_TO_SAVE.get(name.partition(".")[0], _SAVE_PLAINLY)
        return InputError(
            f"{self.allowance.name} holds {printable(shortened(name, 100))}, which Rankscope never "
            "loads, because that can run code. It reads tensors, arrays, numbers and text, in "
            f"lists and dicts. Save only the data, with: {code}"
        )


def _text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise ValueError("a name is not a short text")
    return value


def _items(reader: Reader, items: Any) -> list[Any]:
    if not isinstance(items, list | tuple):
        raise ValueError("a collection is not made from a list")
    reader.allowance.spend(len(items) * VALUE_BYTES)
    return list(items)


def _dict(reader: Reader, pairs: Any = ()) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for key, value in _items(reader, list(pairs.items()) if isinstance(pairs, dict) else pairs):
        put(reader.allowance, made, [key, value])
    return made


def _bytes(reader: Reader, text: Any = b"", encoding: Any = "latin1") -> memoryview:
    """Protocols 0 to 2 spell bytes as text."""
    if _text(encoding) not in ("latin1", "latin-1"):
        raise ValueError("bytes are spelled in an unknown way")
    if isinstance(text, str):
        reader.allowance.spend(len(text))
        text = text.encode("latin-1")
    return memoryview(text)


def _scalar(reader: Reader, kind: Any, data: Any) -> Any:
    if isinstance(kind, NumpyType) and kind.code in ("U0", "S0"):
        return ""
    value = numpy_array(reader.allowance, kind, (), False, data)
    return value.item() if isinstance(value, np.ndarray) else value


def _from_buffer(
    reader: Reader, data: Any, kind: Any, shape: Any, order: Any, axes: Any = None
) -> Pending:
    def make() -> Any:
        values = numpy_array(reader.allowance, kind, shape, _text(order) == "F", data)
        if axes is None or not isinstance(values, np.ndarray):
            return values
        return values.transpose(whole_numbers(axes))

    return Pending(make)


def _tensor(reader: Reader, storage: Any, place: Any, kind: Any = None, flags: Any = None) -> Any:
    if not isinstance(storage, Storage) or not isinstance(kind, Name | None):
        raise ValueError("a tensor has no storage or no type")
    if flags:
        return Unread("a tensor that is marked as negated or conjugated")
    dtype = storage.kind if kind is None else kind.text.removeprefix("torch.")
    return Pending(lambda: tensor(reader.allowance, storage, dtype, *place))


def _inner_storage(reader: Reader, data: Any) -> Any:
    """``pickle.dump`` keeps each storage as a whole PyTorch file of the old kind."""
    if reader.is_inner:
        raise ValueError("a storage holds another")
    stored = raw(reader.allowance, data)
    reader.allowance.spend(len(stored))  # the same bytes could be read over and over
    return Reader(reader.allowance, is_inner=True).read(stored)


# A tensor's arguments: storage, offset, shape, strides, requires_grad, hooks, [type,] flags.
_BUILDERS: dict[str, Callable[..., Any]] = {
    "builtins.set": lambda reader, items=(): Unordered(_items(reader, items)),
    "builtins.frozenset": lambda reader, items=(): Unordered(_items(reader, items)),
    "builtins.bytes": _bytes,
    "builtins.bytearray": _bytes,
    "_codecs.encode": _bytes,
    "collections.OrderedDict": _dict,
    "collections.Counter": _dict,
    "collections.defaultdict": lambda reader, default=None: {},
    "numpy.dtype": lambda reader, code, *flags: NumpyType(_text(code)),
    "numpy._core.multiarray._reconstruct": lambda reader, *empty: Pending(),
    "numpy._core.multiarray.scalar": _scalar,
    "numpy._core.numeric._frombuffer": _from_buffer,
    "torch.Size": lambda reader, sides: whole_numbers(sides),
    "torch.storage._load_from_bytes": _inner_storage,
    "torch._utils._rebuild_tensor": lambda reader, *a: _tensor(reader, a[0], a[1:4]),
    "torch._utils._rebuild_tensor_v2": lambda reader, *a: _tensor(
        reader, a[0], a[1:4], None, *a[6:]
    ),
    "torch._utils._rebuild_tensor_v3": lambda reader, *a: _tensor(reader, a[0], a[1:4], *a[6:]),
    "torch._utils._rebuild_parameter": lambda reader, values, *training: values,
    "torch._utils._rebuild_parameter_with_state": lambda reader, values, *training: values,
}
