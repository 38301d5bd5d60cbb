"""A recording: one standing request that `toolint record` saw. `docs/reference/recordings.md` has the format."""

from __future__ import annotations

import json
from typing import Any, NamedTuple, get_args

from toolint.config.source_stamp import NO_SOURCE, SourceStamp, read_stamp
from toolint.model.request import Api
from toolint.project.files import Files, Unreadable, parent
from toolint.syntax.documents import load_document

VERSION = 1


class Recording(NamedTuple):
    """Strings that were read from the file are Located."""

    api: Api
    request: dict[str, Any]
    source: SourceStamp = NO_SOURCE

    def text(self, folder: str) -> str:
        """The same request gives the same bytes. Schemas keep their order, which the model sees."""
        data = {"version": VERSION, "api": self.api, "source": self.source.as_json(folder), "request": self.request}
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def read_recording(files: Files, path: str) -> Recording:
    """Raises Unreadable."""
    return recording_from(load_document(files, path), path)


def recording_from(data: Any, path: str) -> Recording:
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > VERSION:
        raise Unreadable(path, f"it has version {version}, and this toolint reads version {VERSION}; upgrade toolint")
    if version == VERSION and isinstance(data.get("request"), dict):
        api = next((each for each in get_args(Api) if each == data.get("api")), None)
        if api and (source := read_stamp(data.get("source"), parent(path))):
            return Recording(api, data["request"], source)
    needs = f"it needs `version` {VERSION}, an `api`, a `source` and a `request`"
    raise Unreadable(path, f"{needs}; delete the file and run `toolint record`")
