"""Tells one installation of toolint from another, and from itself after an edit or an upgrade."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

from toolint.run.cache.digests import digest
from toolint.version import __version__

_PACKAGES = ("toolint", "toolint_rules")


@cache
def build_stamp() -> str:
    specs = filter(None, map(find_spec, _PACKAGES))
    own = [sorted(_stats(folder)) for spec in specs for folder in spec.submodule_search_locations or ()]
    # The names of the `.dist-info` folders hold the versions of the libraries that we use.
    sites = [path for path in sys.path if path.endswith(("site-packages", "dist-packages")) and os.path.isdir(path)]
    libraries = [sorted(name for name in os.listdir(site) if name.endswith("-info")) for site in sites]
    return digest([__version__, sys.version, sys.getfilesystemencoding(), own, libraries])


def _stats(folder: str) -> Iterator[tuple[str, int, int, int]]:
    with os.scandir(folder) as listing:
        for entry in listing:
            if not entry.is_dir():
                stat = entry.stat()
                yield entry.path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            elif entry.name != "__pycache__":
                yield from _stats(entry.path)
