"""The reader for Hermes Agent. It tells a Hermes `config.yaml` from others by its path, its keys or a `SOUL.md`."""

from __future__ import annotations

import re

from toolint.model import Scope
from toolint.project.files import Unreadable, join, parent
from toolint.readers.claims import Claim, Use
from toolint.readers.context import Context

_OWN_KEYS = r"(?m)^(?:platform_toolsets|known_plugin_toolsets)[ \t]*:|^toolsets:[\s\[\"'-]*hermes-"
_SHARED_KEYS = r"(?m)^(?:mcp_servers|_config_version)[ \t]*:|^model:\s+(?:\w+:.*\n\s+){0,6}default:"


def read_hermes(context: Context, _earlier: Scope) -> Scope:
    homes = []
    for path in context.paths.named(r"(?:\A|/)config\.yaml\Z"):
        if _is_hermes_config(context, path):
            from toolint.readers.hosts.hermes.home import read_home

            context.progress(path)
            context.claims.add([path], Claim("hermes", Use.HOST_FILE))
            homes.append(read_home(context, path))
    return Scope(context.folder).joined(*homes)


def _is_hermes_config(context: Context, path: str) -> bool:
    if re.search(r"(?:^|/)\.hermes/(?:profiles/[^/]+/)?config\.yaml$", path):
        return True
    try:
        source = context.files.read_for_signs(path).decode("utf-8-sig", "replace")
    except Unreadable:
        return False
    if re.search(_OWN_KEYS, source):
        return True
    return context.files.is_file(join(parent(path), "SOUL.md")) and bool(re.search(_SHARED_KEYS, source))
