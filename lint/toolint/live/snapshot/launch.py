"""Fills in the variables of an MCP server's config, and describes the command to the user before it is started."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolint.live.redaction import Redactor, secrets_among
from toolint.model.server import McpServer
from toolint.project.files import Files, ancestors, join, parent
from toolint.safety.server_secrets import HIDDEN, names_a_secret, secrets_in, without_secrets

_VARIABLE = r"\$\{(?:env[:.])?([A-Za-z_]\w*)(?::-([^}]*))?\}"
# Besides the SDK's own short list: what `npx` and `uvx` need to reach a registry.
_INHERITED = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "TMPDIR", "LANG")


class ServerFailure(Exception):
    """Why a server's tools could not be listed."""


@dataclass(frozen=True, repr=False)
class Launch:
    """Holds secrets."""

    command: list[str]  # with its arguments; empty for a remote server
    cwd: Path
    env: dict[str, str]
    url: str
    headers: dict[str, str]
    is_sse: bool
    variables: list[str]  # those of this shell that the config asks for
    redactor: Redactor


def prepare(server: McpServer, files: Files, environ: Mapping[str, str]) -> Launch:
    """Raises ServerFailure."""
    folder = parent(server.span.file)
    plugin = next((up for up in ancestors(server.span.file) if files.is_folder(join(up, ".claude-plugin"))), folder)
    project = files.root / (parent(folder) if folder.rpartition("/")[2].startswith(".") else folder)
    folders = {"CLAUDE_PLUGIN_ROOT": files.root / plugin, "CLAUDE_PROJECT_DIR": project, "workspaceFolder": project}
    used: dict[str, str] = {}

    def value_of(variable: re.Match[str]) -> str:
        name, default = variable.groups()
        if name in folders:
            return str(folders[name])
        if name in environ and (environ[name] or default is None):
            return used.setdefault(name, environ[name])
        if default is None:
            raise ServerFailure(f"its config needs the variable `{name}`, which is not set")
        return str(default)

    def expand(text: str) -> str:
        if "${input:" in text:
            raise ServerFailure("its config asks for an editor's `${input:...}`; use a `${VARIABLE}` instead")
        return re.sub(_VARIABLE, value_of, text)

    is_local = _is_local(server)
    command = [expand(word) for word in (server.command or "", *server.args)] if is_local else []
    url = "" if is_local else expand(server.url or "")
    # Readers leave a value empty when code computes it, which is nearly always from the variable of that name.
    env = {name: expand(value or f"${{{name}:-}}") for name, value in server.env.items() if is_local}
    headers = {name: expand(value) for name, value in server.headers.items() if value and not is_local}
    cwd = files.root / (folder if server.cwd is None else expand(server.cwd))
    inherited = {name: environ[name] for each in _INHERITED for name in (each, each.lower()) if name in environ}

    given = [*env.items(), *headers.items(), *used.items()]
    secrets = [value for name, value in given if names_a_secret(name)]
    secrets += secrets_in([*command, url])
    secrets += [part for value in (*dict(given).values(), *inherited.values()) for part in secrets_in([value])]
    redactor = Redactor(secrets, [value for _, value in given])
    env = inherited | {name: value for name, value in env.items() if value}
    return Launch(command, cwd, env, url, headers, server.transport == "sse", sorted(used), redactor)


def typed(command: Sequence[str], cwd: Path, environ: Mapping[str, str]) -> Launch:
    """A command that the user typed gets all the variables of their shell, as any other would."""
    redactor = Redactor([*secrets_among(environ), *secrets_in(command)], ())
    return Launch(list(command), cwd, dict(environ), "", {}, False, [], redactor)


def described(server: McpServer) -> list[str]:
    """As written, so a variable shows by its name."""
    if _is_local(server):
        words = without_secrets([server.command or "", *server.args])
        action, label, table = "start " + " ".join(map(_quoted, words)), "variables", server.env
    else:
        action, label, table = "connect to " + without_secrets([server.url or ""])[0], "headers", server.headers
    return [action, f"with the {label} {', '.join(sorted(table))}"] if table else [action]


def _is_local(server: McpServer) -> bool:
    return bool(server.command) and not (server.url and server.transport in ("http", "sse"))


def _quoted(word: str) -> str:
    return word if word == HIDDEN else shlex.quote(word)
