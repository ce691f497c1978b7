"""A page's files, their roles and its choices, as one zip. docs/sharing.md gives the format."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..io import files, limits
from ..io.files import File
from ..io.formats.archives import Zip
from ..version import __version__
from .given import Input, inputs_in
from .roles import ROLES

FORMAT = 1

MANIFEST = "rankscope-workspace.json"


@dataclass(frozen=True)
class Workspace:
    kind: str
    inputs: Sequence[Input]
    choices: dict[str, str]

    def packed(self) -> bytes:
        entries, stream = [], io.BytesIO()
        by_file: dict[File, list[Input]] = {}
        for one in self.inputs:
            assert one.file, "a workspace holds its files"
            by_file.setdefault(one.file, []).append(one)
        with zipfile.ZipFile(stream, "w") as archive:
            for number, (file, held) in enumerate(by_file.items(), 1):
                path = f"files/{number}/{file.name.replace(chr(92), '/').rpartition('/')[2]}"
                archive.writestr(path, memoryview(file.data))
                parts = [one.as_plain() for one in held]
                entries.append({"name": file.name, "path": path, "parts": parts})
            manifest = {"format": FORMAT, "written_by": __version__, "page": self.kind}
            content = manifest | {"files": entries, "choices": self.choices}
            archive.writestr(MANIFEST, json.dumps(content, indent=2))
        return stream.getvalue()

    @classmethod
    def opened(cls, file: File) -> "Workspace | None":
        """None if the file is no workspace."""
        archive = Zip.of(file)
        if archive is None or MANIFEST not in archive.entries:
            return None
        limits.check_members(file.name, len(archive.entries) - 1)
        with files.damaged(file.name, "workspace"):
            manifest = json.loads(archive.read(MANIFEST))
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
                stored = File(str(entry["name"]), archive.read(entry["path"]))
                del archive.entries[entry["path"]]
                held += inputs_in(stored, kind, entry["parts"])
            return cls(kind, held, {str(k): str(v) for k, v in manifest["choices"].items()})
