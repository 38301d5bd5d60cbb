"""Finds what a model class, or the project's set-up, changes in a request without any argument saying so.

For example, a client class may have a default URL, and `OPENAI_BASE_URL` in a sample env file may redirect requests.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

from toolint.config.environment import listed_as_required
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.values import Instance, name_of
from toolint.model.request import Api, ToolsTravel
from toolint.project.scans import parts_among
from toolint.project.shipped import shipped

# From this version on, LiteLLM no longer asks Ollama whether a model takes tools.
_LITELLM_ALWAYS_SENDS_TOOLS = (1, 80, 17)

_redirected: WeakKeyDictionary[Evaluator, frozenset[str]] = WeakKeyDictionary()


class Client(NamedTuple):
    """One row of `clients.toml`, which explains the fields."""

    package: str = ""
    classes: tuple[str, ...] = ()
    fields: Mapping[str, Any] = {}
    positional: str | None = None
    api: Api | None = None
    tools: ToolsTravel | None = None


def _data() -> dict[str, Any]:
    return shipped(__file__, "clients.toml")


def client_of(made: Instance) -> Client:
    """The row for an object's class; an empty one if there is none."""
    paths = [name_of(base) for base in made.cls.foreign] if made.cls else [made.type_name]
    names = {(path.partition(".")[0], path.rpartition(".")[2]) for path in paths}
    rows = (row for row in _data()["client"] if any((row["package"], name) in names for name in row["classes"]))
    return Client(**next(rows, {}))


def litellm_tools(it: Evaluator, model: str) -> ToolsTravel:
    """How LiteLLM, whose spelling of ids this is, passes tools on to Ollama. Checked against 1.74.0 to 1.114.2."""
    route = re.match(r"(?:litellm[/:])?(ollama(?:_chat)?)/", model)
    if route and route[1] == "ollama":
        return "prompt"
    is_old = route and it.dependencies.is_older_than("litellm", _LITELLM_ALWAYS_SENDS_TOOLS)
    return "prompt if refused" if is_old else "list"


def is_redirected(it: Evaluator, api: Api | Literal["vertex"] | None) -> bool:
    """Whether the code, a sample env file, a compose file or the README may send an API's requests elsewhere."""
    if it not in _redirected:
        table: dict[str, list[str]] = _data()["redirects"]
        names = tuple(sorted({name for listed in table.values() for name in listed}))
        read = (module.file for module in it.modules.values() if module.file and not module.fault)
        found = {name for file in read for name in it.files.scan(file, parts_among, names)}
        found |= listed_as_required(it.files, it.scope, names)
        _redirected[it] = frozenset(maker for maker, listed in table.items() if found.intersection(listed))
    return str(api).partition("-")[0] in _redirected[it]
