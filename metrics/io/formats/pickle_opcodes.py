"""Follow a pickle's instructions, protocols 0 to 5, without Python's own loader.

The instructions can only arrange plain values. What a name stands for is up to ``Names``.
"""

import codecs
import pickletools
import re
from collections.abc import Callable
from typing import Any, Protocol

from .pickle_values import VALUE_BYTES, Allowance, Unordered, put

_OPCODES = {ord(opcode.code): opcode for opcode in pickletools.opcodes}
_LINE = re.compile(rb"[^\n]*\n")
_STEPS_BETWEEN_CHECKS = 1 << 16
_STEP_BYTES = VALUE_BYTES // 4  # a value takes a few steps
_MOST_NUMBER_BITS = 256

# How many bytes state the length of the bytes that follow.
_BYTES = {"SHORT_BINBYTES": 1, "BINBYTES": 4, "BINBYTES8": 8, "BYTEARRAY8": 8}
_OLD_TEXTS = {"SHORT_BINSTRING": 1, "BINSTRING": 4}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_EMPTY: dict[str, Callable[[], Any]] = {
    "EMPTY_LIST": list,
    "EMPTY_DICT": dict,
    "EMPTY_SET": Unordered,
}
_MARKED: dict[str, Callable[[Any], Any]] = {"LIST": list, "TUPLE": tuple, "FROZENSET": Unordered}
_LITERALS = {
    *("BININT", "BININT1", "BININT2", "FLOAT", "BINFLOAT"),
    *("UNICODE", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"),
}


class Names(Protocol):
    allowance: Allowance

    def find(self, module: str, name: str) -> Any: ...
    def call(self, name: Any, arguments: Any) -> Any: ...
    def fill(self, target: Any, state: Any) -> None: ...
    def storage(self, reference: Any) -> Any: ...


class Cursor:
    """A place in some bytes. Nothing is read or allocated beyond their end."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.at = 0

    def view(self, size: int) -> memoryview:
        start, self.at = self.at, self.at + size
        if size < 0 or self.at > len(self.data):
            raise EOFError("it ends early")
        return self.data[start : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.view(size), "little")

    def read(self, size: int) -> bytes:
        return self.view(size).tobytes()

    def readline(self) -> bytes:
        line = _LINE.match(self.data, self.at)
        if line is None:
            raise EOFError("it ends early")
        return self.read(line.end() - self.at)


def next_value(cursor: Cursor, names: Names) -> Any:
    """The value of the pickle that starts at the cursor, which is left at its end."""
    stack: list[Any] = []
    below: list[list[Any]] = []  # the stacks under each mark
    memo: dict[int, Any] = {}
    steps = 0
    while True:
        steps += 1
        if not steps % _STEPS_BETWEEN_CHECKS:
            names.allowance.spend(_STEPS_BETWEEN_CHECKS * _STEP_BYTES)
        opcode = _OPCODES.get(cursor.view(1)[0])
        if opcode is None:
            raise ValueError(f"byte {cursor.at:,} is no instruction")
        step = opcode.name
        argument: Any = None if opcode.arg is None else _argument(cursor, step, opcode.arg.reader)

        if step in _LITERALS or step in _BYTES or step in _OLD_TEXTS or step == "STRING":
            stack.append(argument)
        elif step == "MEMOIZE":
            memo[len(memo)] = stack[-1]
        elif step in ("BINGET", "LONG_BINGET", "GET"):
            stack.append(memo[argument])
        elif step in ("BINPUT", "LONG_BINPUT", "PUT"):
            memo[_small(argument, 32)] = stack[-1]
        elif step == "MARK":
            below.append(stack)
            stack = []
        elif step in ("SETITEMS", "APPENDS", "ADDITEMS", "DICT", "POP_MARK") or step in _MARKED:
            items, stack = stack, below.pop()
            _use_marked(step, items, stack, names)
        elif step == "STOP":
            names.allowance.spend(steps % _STEPS_BETWEEN_CHECKS * _STEP_BYTES)
            if below or len(stack) != 1:
                raise ValueError("it ends in the middle of a value")
            return stack[0]
        else:
            _follow(step, argument, stack, names)


def _argument(cursor: Cursor, step: str, reader: Callable[[Any], Any]) -> Any:
    if step in _BYTES:
        return cursor.view(cursor.number(_BYTES[step]))
    # Python 2 had one type for text and bytes. These escapes give the same bytes back.
    if step in _OLD_TEXTS:
        return str(cursor.view(cursor.number(_OLD_TEXTS[step])), "utf-8", "surrogateescape")
    if step == "STRING":
        latin = codecs.decode(cursor.readline().rstrip()[1:-1], "unicode_escape")
        return latin.encode("latin-1").decode("utf-8", "surrogateescape")
    return reader(cursor)


def _small(number: int, bits: int) -> int:
    if number.bit_length() > bits:
        raise ValueError("a number has too many digits")
    return number


def _popped(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]


def _use_marked(step: str, items: list[Any], stack: list[Any], names: Names) -> None:
    if step in _MARKED:
        stack.append(_MARKED[step](items))
    elif step in ("DICT", "SETITEMS"):
        if step == "DICT":
            stack.append({})
        put(names.allowance, stack[-1], items)
    elif step != "POP_MARK":
        if not isinstance(stack[-1], list):
            raise ValueError("it appends to what is no list")
        stack[-1].extend(items)


def _follow(step: str, argument: Any, stack: list[Any], names: Names) -> None:
    if step in _CONSTANTS:
        stack.append(_CONSTANTS[step])
    elif step in _EMPTY:
        stack.append(_EMPTY[step]())
    elif step in ("TUPLE1", "TUPLE2", "TUPLE3"):
        stack.append(tuple(_popped(stack, int(step[-1]))))
    elif step == "APPEND":
        _use_marked("APPENDS", _popped(stack, 1), stack, names)
    elif step == "SETITEM":
        _use_marked("SETITEMS", _popped(stack, 2), stack, names)
    elif step in ("INT", "LONG", "LONG1", "LONG4"):
        stack.append(_small(argument, _MOST_NUMBER_BITS))
    elif step == "REDUCE":
        stack.append(names.call(*_popped(stack, 2)))
    elif step == "BUILD":
        state = stack.pop()
        names.fill(stack[-1], state)
    elif step == "BINPERSID":
        stack.append(names.storage(stack.pop()))
    elif step == "GLOBAL":
        stack.append(names.find(*argument.split(" ", 1)))
    elif step == "STACK_GLOBAL":
        stack.append(names.find(*_popped(stack, 2)))
    elif step == "POP":
        stack.pop()
    elif step == "DUP":
        stack.append(stack[-1])
    elif step not in ("PROTO", "FRAME"):
        if step == "INST":  # so that the refusal names the class
            names.find(*argument.split(" ", 1))
        raise ValueError(f"plain data has no use for its instruction {step}")
