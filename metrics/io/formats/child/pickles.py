"""Pickles and PyTorch files as data. Nothing that a file names is imported or called.

Every name gives a stand-in, which only records its arguments and its state. Those that are known
then become arrays and plain values, and any other is passed over.
"""

import functools
import io
import math
import pickle
import re
import struct
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from .output import Array, Output, RefusalError, Unordered, Unread, strides_of

_OLD_PYTORCH_MARK = 0x1950A86A20F9469CFC6C
_VALUE_BYTES = 64  # a number or short text, with its place in a list or dict
_MOST_DIMENSIONS = 32
_MOST_NUMBER_BITS = 256
_NUMPY_TYPE = re.compile(r"b1|[iu][1248]|f[248]|[US]\d{1,8}")
_TENSOR_TYPE = re.compile(
    r"bool|u?int(8|16|32|64)|float(16|32|64)|bfloat16|float8_(e4m3fn|e4m3fnuz|e5m2|e5m2fnuz)"
)
_STORAGE_TYPES = {
    **{"Untyped": "uint8", "Byte": "uint8", "Bool": "bool", "Char": "int8", "Short": "int16"},
    **{"Int": "int32", "Long": "int64", "BFloat16": "bfloat16", "Half": "float16"},
    **{"Float": "float32", "Double": "float64", "QInt32": "qint32"},
    **{"ComplexFloat": "complex64", "ComplexDouble": "complex128"},
}
_STRUCT_CODES = dict(
    zip(
        ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"],
        "?bhiqBHIQefd",
        strict=True,
    )
)
_OLD_SPELLINGS = {"__builtin__": "builtins", "numpy.core": "numpy._core"}


class StandIn:
    name = ""
    arguments: tuple[Any, ...]
    entries: list[Any]  # the keys and values that it was given as a dict
    state: Any = None

    def __new__(cls, *arguments: Any, **keywords: Any) -> "StandIn":
        made = super().__new__(cls)
        made.arguments = arguments
        made.entries = []
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries.append((key, value))

    def extend(self, items: Any) -> None:
        """The items of an unknown kind of list are passed over with it."""

    def __call__(self, *arguments: Any) -> "StandIn":
        return self


class Storage:
    """The bytes that tensors are views of. They come after the pickle, or in another file."""

    def __init__(self, key: str, dtype: str, count: int) -> None:
        self.place: str | tuple[int, int] = key
        self.dtype = dtype
        self.size = _whole_numbers((count,))[0] * _item_size(dtype)


class Loader(pickle.Unpickler):
    def __init__(self, stream: BinaryIO, storages: dict[str, Storage]) -> None:
        # Python 2 had one type for text and bytes. These escapes give the same bytes back.
        super().__init__(stream, encoding="utf-8", errors="surrogateescape")
        self._storages = storages

    def find_class(self, module: str, name: str) -> type[StandIn]:
        if module.startswith("joblib"):
            raise RefusalError(
                "was written by joblib, whose arrays only joblib can read. Load it, and save it "
                'with np.save("data.npy", array) or pickle.dump.'
            )
        for old, new in _OLD_SPELLINGS.items():
            module = module.replace(old, new)
        return type("StandIn", (StandIn,), {"name": f"{module}.{name}"[:100]})

    def persistent_load(self, reference: Any) -> Storage:
        word, kind, key, _device, count, *view = reference[:6]
        if word != "storage" or not isinstance(key, str) or any(view):
            raise ValueError("it refers to what is no storage")
        name = kind.name.rpartition(".")[2].removesuffix("Storage")
        storage = Storage(key, _STORAGE_TYPES.get(name, name.lower()), count)
        return self._storages.setdefault(key, storage) if count else storage


def _load(stream: BinaryIO, output: Output) -> Any:
    """Return one pickle; or, as PyTorch wrote before 1.6, five of them and then the storages."""
    storages: dict[str, Storage] = {}
    value = Loader(stream, storages).load()
    if type(value) is int and value == _OLD_PYTORCH_MARK:
        _, _, value, keys = (Loader(stream, storages).load() for _ in range(4))
        for key in keys:
            stream.read(8)  # the number of values, which the pickle has given already
            if key in storages:
                storages[key].place = output.write(stream.read(storages[key].size))
    if stream.read(1):
        raise RefusalError(
            "goes on after the end of its first pickle. If it was written by several calls of "
            "pickle.dump, save one list or dict in their place."
        )
    return value


class Converter:
    """Makes plain values. A shared one is made once, but counted at each use."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self._made: dict[int, tuple[Any, int, int, Any]] = {}
        self._depth = 0
        self._deepest = 0

    def plain(self, value: Any) -> Any:
        if value is None or type(value) in (float, bool):
            return value
        if type(value) is int:
            if value.bit_length() > _MOST_NUMBER_BITS:
                raise ValueError("a number has too many digits")
            return value
        if isinstance(value, str | bytes | bytearray):
            self.output.take("size", len(value))
            return _text(value)
        if id(value) in self._made:
            made, size, levels, _ = self._made[id(value)]
            self.output.take("size", size)
            self._reach(self._depth + levels)
            return made
        size_before = self.output.used["size"]
        deepest_before = self._deepest
        self._depth += 1
        self._deepest = 0
        self._reach(self._depth)
        made = self._converted(value)
        self._depth -= 1
        size, levels = self.output.used["size"] - size_before, self._deepest - self._depth
        self._made[id(value)] = made, size, levels, value  # kept, so that its id stays its own
        self._reach(deepest_before)
        return made

    def _reach(self, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        self.output.reach("depth", depth)

    def _converted(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self.mapping(value.items())
        if isinstance(value, set | frozenset):
            return self.unordered(value)
        if isinstance(value, list | tuple):
            return type(value)(self.items(value))
        if isinstance(value, StandIn) and (build := _builder_for(value.name)):
            return build(self, value)
        return Unread(_text(getattr(value, "name", "a storage")))

    def items(self, values: Any) -> list[Any]:
        self.output.take("size", _VALUE_BYTES * len(values))
        return [*map(self.plain, values)]

    def unordered(self, values: Any) -> Unordered:
        return Unordered(sorted(self.items(values), key=str))

    def mapping(self, pairs: Any) -> dict[str, Any]:
        """Its keys become text, as they do in JSON."""
        self.output.take("size", _VALUE_BYTES * len(pairs))
        made = {}
        for key, value in pairs:
            key = self.plain(key)
            if not isinstance(key, str | int | float | None):
                raise RefusalError(
                    "has a dict whose keys are neither text nor numbers. Save it with plain keys, "
                    "such as {query: {document: score}}."
                )
            key = str(int(key) if isinstance(key, float) and key.is_integer() else key)
            if key in made:
                raise RefusalError(f'gives the key "{key[:100]}" twice.')
            made[key] = self.plain(value)
        return made

    def array(self, place: Any, dtype: str, shape: Any, strides: Any, offset: Any = 0) -> Array:
        shape, strides, (offset,) = map(_whole_numbers, (shape, strides, (offset,)))
        cells = math.prod(max(side, 1) for side in shape)  # an empty array still has rows
        self.output.take("size", cells * _item_size(dtype))
        return Array(place, dtype, shape, strides, offset)


def _text(value: str | bytes | bytearray) -> str:
    """Return valid text, with escapes for what is not."""
    if not isinstance(value, str):
        return str(value, "utf-8", "backslashreplace")
    return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()


def _raw(value: Any) -> bytes | bytearray:
    """Protocols 0 to 2 spell bytes as text, and so did Python 2."""
    if isinstance(value, StandIn) and value.name in _BYTES:
        value = value.arguments[0] if value.arguments else b""
        return value.encode("latin-1") if isinstance(value, str) else _raw(value)
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    if not isinstance(value, bytes | bytearray):
        raise ValueError("an array has no values")
    return value


def _whole_numbers(values: Any) -> tuple[int, ...]:
    if isinstance(values, StandIn) and values.name == "torch.Size":
        values = values.arguments[0]
    if not isinstance(values, tuple) or len(values) > _MOST_DIMENSIONS:
        raise ValueError("an array has no proper shape")
    if not all(type(value) is int and 0 <= value < 1 << 63 for value in values):
        raise ValueError("a size is not a whole number from 0")
    return values


def _item_size(dtype: str) -> int:
    """Return the bytes of a value, from NumPy's code such as <f4, or a name such as float32."""
    number = int(digits[0]) if (digits := re.search(r"\d+", dtype)) else 8
    if dtype[0] in "<>|=":
        return number * (4 if dtype[1] == "U" else 1)
    return max(number // 8, 1)


def _numpy_type(dtype: StandIn) -> tuple[str, str]:
    """Return its byte order and its code."""
    code, order = dtype.arguments[0], dtype.state[1]
    if dtype.name != "numpy.dtype" or not isinstance(code, str) or order not in tuple("<>|="):
        raise ValueError("an array has no type")
    return order, code


def _numpy_array(
    made: Converter, shape: Any, dtype: StandIn, is_fortran: Any, data: Any, axes: Any = None
) -> Any:
    order, code = _numpy_type(dtype)
    shape = _whole_numbers(shape)
    if code in ("O4", "O8"):
        return _nested(made, data, shape)
    if not _NUMPY_TYPE.fullmatch(code):
        return Unread(f"an array of the type {_text(code[:20])}")
    data = _raw(data)
    if math.prod(shape) * _item_size(order + code) != len(data):
        raise ValueError("an array does not fit its bytes")
    strides = strides_of(shape, bool(is_fortran))
    if axes is not None:
        shape, strides = (tuple(sides[axis] for axis in axes) for sides in (shape, strides))
    return made.array(made.output.write(data), order + code, shape, strides)


def _nested(made: Converter, items: Any, shape: tuple[int, ...]) -> Any:
    if not isinstance(items, list) or len(items) != math.prod(shape):
        raise ValueError("an array of objects does not fit its shape")
    items = made.items(items)
    if not items:
        return []
    for side in reversed(shape):
        items = [items[at : at + side] for at in range(0, len(items), side)]
    return items[0]


def _numpy_scalar(made: Converter, call: StandIn) -> Any:
    order, code = _numpy_type(call.arguments[0])
    data = _raw(call.arguments[1])
    if code in _STRUCT_CODES:
        return struct.unpack(order.replace("|", "=") + _STRUCT_CODES[code], data)[0]
    if code[0] == "U":
        return made.plain(data.decode("utf-32-be" if order == ">" else "utf-32-le"))
    return made.plain(data) if code[0] == "S" else Unread(f"a value of the type {_text(code[:20])}")


def _numpy_buffer(made: Converter, call: StandIn) -> Any:
    data, dtype, shape, order, *axes = call.arguments
    return _numpy_array(made, shape, dtype, order == "F", data, *axes)


def _tensor(made: Converter, call: StandIn) -> Any:
    """Its arguments: storage, offset, shape, strides, requires_grad, hooks, [type,] flags."""
    storage, offset, shape, strides = call.arguments[:4]
    rest = list(call.arguments[6:])
    if isinstance(storage, StandIn) and storage.name == "torch.storage._load_from_bytes":
        # pickle.dump keeps each storage as a whole PyTorch file of the old kind.
        storage.state = storage.state or _load(io.BytesIO(_raw(*storage.arguments)), made.output)
        storage = storage.state
    dtype = rest.pop(0).name.removeprefix("torch.") if call.name.endswith("v3") else storage.dtype
    if any(rest):
        return Unread("a tensor that is marked as negated or conjugated")
    if not _TENSOR_TYPE.fullmatch(dtype):
        return Unread(f"a tensor of the type {_text(dtype)}")
    return made.array(storage.place, dtype, shape, strides, offset)


def _mapping(made: Converter, call: StandIn) -> dict[str, Any]:
    given = call.arguments[0] if call.arguments and "default" not in call.name else []
    return made.mapping([*(given.items() if isinstance(given, dict) else given), *call.entries])


def _range(made: Converter, call: StandIn) -> list[int]:
    return made.items(range(*call.arguments))


_BYTES = ("builtins.bytes", "builtins.bytearray", "_codecs.encode")
_BUILDERS: dict[str, Callable[[Converter, StandIn], Any]] = {
    r"builtins\.(frozen)?set": lambda made, call: made.unordered(*call.arguments or [()]),
    r"builtins\.x?range": _range,
    "|".join(_BYTES): lambda made, call: made.plain(_raw(call)),
    r"collections\.(OrderedDict|Counter|defaultdict)": _mapping,
    r"pathlib(\._local)?\.\w*Path": lambda made, call: str(
        PurePosixPath(*made.items(call.arguments))
    ),
    r"numpy\._core\.multiarray\._reconstruct": lambda made, call: _numpy_array(
        made, *call.state[-4:]
    ),
    r"numpy\._core\.multiarray\.scalar": _numpy_scalar,
    r"numpy\._core\.numeric\._frombuffer": _numpy_buffer,
    r"torch\.Size": lambda made, call: _whole_numbers(call),
    r"torch\._utils\._rebuild_tensor(_v[23])?": _tensor,
    r"torch\._utils\._rebuild_parameter\w*": lambda made, call: made.plain(call.arguments[0]),
    r"torch\.return_types\.(topk|sort)": lambda made, call: made.mapping(
        [*zip(("values", "indices"), call.arguments[0], strict=True)]
    ),
}


@functools.cache
def _builder_for(name: str) -> Callable[[Converter, StandIn], Any] | None:
    return next((build for names, build in _BUILDERS.items() if re.fullmatch(names, name)), None)


def read_pickle(stream: BinaryIO, output: Output) -> Any:
    return Converter(output).plain(_load(stream, output))


PARSERS = {"pickle": read_pickle}
