"""An evaluation with its files, as one zip. docs/sharing.md gives the format."""

import io
import json
import zipfile

from ..errors import InputError
from ..io import files, limits
from ..io.files import File
from ..io.formats.archives import Zip
from ..version import __version__
from .given import Input
from .spec import Entry, EvaluationSpec

FORMAT = 1

MANIFEST = "rankscope-workspace.json"


def write_workspace(spec: EvaluationSpec) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:

        def pack(items: list[Input]) -> Entry:
            file = items[0].file
            assert file, "a workspace holds its files"
            base_name = file.name.replace("\\", "/").rpartition("/")[2]
            path = f"files/{len(archive.filelist) + 1}/{base_name}"
            archive.writestr(path, memoryview(file.data))
            return {"path": path}

        manifest = {
            "format": FORMAT,
            "written_by": __version__,
            "page": spec.kind,
            "files": spec.entries(pack),
            "choices": spec.choices,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
    return stream.getvalue()


def read_workspace(file: File) -> EvaluationSpec | None:
    """Return None if the file is no workspace."""
    archive = Zip.of(file)
    if archive is None or MANIFEST not in archive.entries:
        return None
    limits.check_members(file.name, len(archive.entries) - 1)

    def unpack(entry: Entry) -> File:
        data = archive.read(entry["path"])
        # Each is taken once, so that a manifest cannot multiply the stated size.
        del archive.entries[entry["path"]]
        return File(str(entry["name"]), data)

    with files.damaged(file.name, "workspace"):
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{file.name} has workspace format {manifest['format']}, and this Rankscope "
                f"reads up to {FORMAT}. Open it with a newer one."
            )
        return EvaluationSpec.from_entries(
            manifest["page"], manifest["files"], unpack, manifest["choices"]
        )
