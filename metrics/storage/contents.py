"""The stored files, each named by the SHA-256 of its bytes and never rewritten.

A file is written as a draft, which takes long and holds no lock. Drafts get their names, and files
are removed, only inside a transaction, so that no process removes what another is about to use.
"""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import home
from ..errors import InputError
from ..io import disk
from ..io.files import File
from ..limit import MEGABYTE, Limit

QUOTA = Limit("RANKSCOPE_STORE_MB", 10_000, " MB")

_DIGEST = re.compile("[0-9a-f]{64}")
_DRAFT = "draft-"
_ABANDONED_SECONDS = 3600


def folder() -> Path:
    return home.folder() / "uploads"


def missing(files: Iterable[File]) -> list[File]:
    """Return those that are not stored yet, once for each content.

    It raises if they would not fit.
    """
    sizes = {path.name: path.stat().st_size for path in _stored()}
    new = {file.digest: file for file in files if sizes.get(file.digest) != len(file.data)}
    if new:
        total = (sum(sizes.values()) + sum(len(file.data) for file in new.values())) / MEGABYTE
        QUOTA.check(total, f"The stored files would take {total:,.1f} MB")
    return list(new.values())


@contextmanager
def draft(file: File) -> Iterator[Path]:
    """Yield the whole file on the disk, for its user alone.

    It is removed unless it is published.
    """
    folder().mkdir(0o700, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=_DRAFT, dir=folder())
    try:
        with open(handle, "wb") as stream:
            stream.write(file.data)
            stream.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def publish(drafts: dict[str, Path]) -> None:
    """``drafts`` are by digest. Their names reach the disk before any row that counts on them."""
    for digest, path in drafts.items():
        path.replace(folder() / digest)
    if drafts and os.name == "posix":
        handle = os.open(folder(), os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def read(digest: str, name: str, original: bytes | None = None) -> File:
    """A large file is mapped, and so takes no memory.

    It is checked against the ``original`` if that is at hand, which is quicker than its digest.
    """
    path = folder() / digest
    if _DIGEST.fullmatch(digest) and path.exists():
        with path.open("rb") as stream:  # it is never rewritten, so it needs no private copy
            file = File(name, disk.mapped(stream, disk.MAPPED_FROM))
        if original and len(original) == len(file.data) and original.startswith(file.data):
            vars(file)["digest"] = digest
        if file.digest == digest:
            return file
        with suppress(OSError):
            path.unlink()  # so that the next upload of it takes its place
    raise InputError(f"The stored copy of {name} is missing or damaged. Upload it again.")


def removed(digest: str) -> bool:
    """False while it cannot be, as Windows keeps a mapped file."""
    try:
        if _DIGEST.fullmatch(digest):
            (folder() / digest).unlink(missing_ok=True)
    except OSError:
        return False
    return True


def remove_abandoned_drafts() -> None:
    """Remove the drafts that a killed server left behind."""
    for path in folder().glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                path.unlink()


def _stored() -> list[Path]:
    return [path for path in folder().glob("*") if _DIGEST.fullmatch(path.name)]
