"""Pickles and PyTorch files, which are refused, since loading one can run code."""

from ...errors import InputError
from ..files import File
from ..parts import Part
from .base import Format

_MAGICS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def refusal(name: str, kind: str, code: str) -> InputError:
    return InputError(
        f"{name} is {kind}, which Rankscope never loads, because loading one can run code. "
        f"Save the same data with: {code}"
    )


def _is_pickle(file: File) -> bool:
    is_old = file.name.lower().endswith((".pkl", ".pickle")) and file.data[-1:] == b"."
    return is_old or file.starts_with(*_MAGICS)


def _refuse_pickle(file: File) -> list[Part]:
    raise refusal(file.name, "a pickle", 'np.save("data.npy", np.asarray(data))')


def _is_pytorch(file: File) -> bool:
    return any(entry.filename.endswith("data.pkl") for entry in file.zip_entries)


def _refuse_pytorch(file: File) -> list[Part]:
    raise refusal(
        file.name, "a PyTorch pickle", 'np.save("data.npy", tensor.float().cpu().numpy())'
    )


FORMAT = Format(_is_pickle, _refuse_pickle)
PYTORCH = Format(_is_pytorch, _refuse_pytorch)
