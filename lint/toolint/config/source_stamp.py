"""What a recording or a snapshot notes of the project's source, so that a check can tell when that has moved on."""

from __future__ import annotations

import posixpath
from typing import Any, NamedTuple

from toolint.project.files import join, normal


class SourceStamp(NamedTuple):
    files: tuple[str, ...] = ()  # those that spell its texts, from the root; the one that spells most comes first
    text: str = ""  # a digest of which of its words they spell
    code: str = ""  # a digest of those files, and of the others that spell a name in it

    def as_json(self, folder: str) -> dict[str, Any]:
        """Paths start at the folder of the file that holds it, so that the project can move."""
        files = [posixpath.relpath(f"/{file}", f"/{folder}") for file in self.files]
        return {"files": files, "text": self.text, "code": self.code}


NO_SOURCE = SourceStamp()


def read_stamp(data: Any, folder: str) -> SourceStamp | None:
    """None if it is malformed."""
    if not isinstance(data, dict) or not isinstance(files := data.get("files"), list):
        return None
    if not all(isinstance(each, str) for each in (*files, data.get("text"), data.get("code"))):
        return None
    return SourceStamp(tuple(normal(join(folder, file)) for file in files), str(data["text"]), str(data["code"]))
