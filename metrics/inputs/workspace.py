"""A page's files, their roles and its choices, as one zip. docs/sharing.md gives the format."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..io import files, limits
from ..io.files import File
from ..io.parts import ReadOptions
from ..version import __version__
from .recipes import changed_options
from .roles import ROLES, UNUSED

FORMAT = 1

_MANIFEST = "rankscope-workspace.json"


@dataclass(frozen=True)
class Placing:
    """What was said about one part of a file. A part with no placing was removed."""

    member: str = ""
    role: str | None = None
    system: str = ""
    read_options: ReadOptions = ReadOptions()  # noqa: RUF009  (it is frozen)

    def as_plain(self) -> dict[str, Any]:
        named = {"member": self.member, "role": self.role, "system": self.system}
        return {key: value for key, value in named.items() if value} | changed_options(
            self.read_options
        )

    @classmethod
    def from_plain(cls, kind: str, plain: Mapping[str, Any]) -> "Placing":
        """It raises whatever a wrong form leads to, so call it under ``damaged``."""
        read_options = dict(plain)
        member, role, system = (
            str(read_options.pop(key, "")) for key in ("member", "role", "system")
        )
        if role not in ("", UNUSED, *ROLES[kind]):
            raise ValueError(f"no role {role}")
        columns = tuple((key, str(value)) for key, value in read_options.pop("columns", {}).items())
        switches: Any = {k: v if k == "layout" else bool(v) for k, v in read_options.items()}
        return cls(member, role or None, system, ReadOptions(**switches, columns=columns))


@dataclass(frozen=True)
class Workspace:
    kind: str
    files: list[tuple[File, list[Placing]]]
    choices: dict[str, str]

    def packed(self) -> bytes:
        entries, stream = [], io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for number, (file, placings) in enumerate(self.files, 1):
                path = f"files/{number}/{file.name.replace(chr(92), '/').rpartition('/')[2]}"
                archive.writestr(path, memoryview(file.data))
                parts = [placing.as_plain() for placing in placings]
                entries.append({"name": file.name, "path": path, "parts": parts})
            manifest = {"format": FORMAT, "written_by": __version__, "page": self.kind}
            content = manifest | {"files": entries, "choices": self.choices}
            archive.writestr(_MANIFEST, json.dumps(content, indent=2))
        return stream.getvalue()

    @classmethod
    def opened(cls, file: File) -> "Workspace | None":
        """None if the file is no workspace."""
        index = files.zip_index(file) if file.starts_with(b"PK\x03\x04") else []
        entries = {entry.filename: entry for entry in index}
        if _MANIFEST not in entries:
            return None
        limits.check_members(file.name, len(entries) - 1)
        with files.damaged(file.name, "workspace"):
            manifest = json.loads(bytes(files.unzipped(file, [entries[_MANIFEST]])[0].data))
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"{file.name} has workspace format {manifest['format']}, and this Rankscope "
                    f"reads up to {FORMAT}. Open it with a newer one."
                )
            kind, held = manifest["page"], []
            if kind not in ROLES:
                raise ValueError(f"no page {kind}")
            for entry in manifest["files"]:
                # Each is taken once, so that a manifest cannot multiply the stated size.
                (stored,) = files.unzipped(file, [entries.pop(entry["path"])])
                placings = [Placing.from_plain(kind, plain) for plain in entry["parts"]]
                held.append((File(str(entry["name"]), stored.data), placings))
            return cls(kind, held, {str(k): str(v) for k, v in manifest["choices"].items()})
