"""The reader for Docker Agent (cagent). Its YAML files may have any name, so they are recognised by their keys."""

from __future__ import annotations

import re
from typing import Any

from toolint.model import Scope, Span
from toolint.project.files import Unreadable
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.readers.claims import Claim, Use
from toolint.readers.context import Context
from toolint.syntax.documents import load_document

READER = "docker-agent"
_AGENTS_KEY = r"""(?m)^(?:\xef\xbb\xbf)? *["']?agents["']? *:"""
_AGENT_KEY = rb"""\b(?:instruction|instruction_file|toolsets|harness)["']? *:"""
_TYPED_TOOLSET = rb"toolsets *:\s+- +type *:"


def read_docker_agents(context: Context, _earlier: Scope) -> Scope:
    folder = context.folder
    found: list[Scope] = []
    is_first = True
    for path in context.paths.passing(ending_in([".yaml", ".yml"]), has_match, _AGENTS_KEY, "agents"):
        try:
            document = _candidate(context, path)
        except Unreadable as error:
            found.append(Scope(folder, faults=(error.fault,)))
            continue
        if document is None:
            continue
        from toolint.readers.hosts.docker.agents import DockerFile, is_docker_file
        from toolint.readers.hosts.docker.tools import docker_tools

        if is_docker_file(document):
            context.claims.add([path], Claim(READER, Use.HOST_FILE))
            found.append(DockerFile(context, path, document).read())
            if is_first:
                found.append(Scope(folder, tools=tuple(docker_tools().every_tool(Span(path)))))
            is_first = False
    return Scope(folder).joined(*found)


def _candidate(context: Context, path: str) -> Any:
    """The document, if it has Docker Agent's keys. Raises Unreadable only for a file that is surely Docker Agent's."""
    data = b""
    try:
        data = context.files.read_for_signs(path)
        if re.search(_AGENT_KEY, data):
            context.progress(path)
            return load_document(context.files, path)
    except Unreadable as error:
        if re.search(_TYPED_TOOLSET, data) and not re.search(rb"(?m)^\s*\{[{%]", data):  # a template is no YAML yet
            raise
        if data:
            context.leave_out(error.fault)
    return None
