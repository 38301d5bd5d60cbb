"""The project around a folder, in which a recording or a snapshot is placed."""

from __future__ import annotations

from pathlib import Path

from toolint.config.file import Configs
from toolint.project.files import Files
from toolint.project.layout import Layout, walker
from toolint.project.root import find_root


def project_at(folder: Path) -> Layout:
    """It remembers each file as it first reads it."""
    files = Files(find_root([folder], folder))
    return Layout(files, [""], walker(files, Configs(files).excludes))
