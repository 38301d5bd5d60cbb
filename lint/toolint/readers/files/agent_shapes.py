"""Tells a plain agent file from all the other YAML, JSON, TOML and Markdown in a repository."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from toolint.identifiers import snake_case
from toolint.project.files import suffix
from toolint.project.scans import has_match
from toolint.project.scope_paths import ScopePaths, ending_in
from toolint.project.shipped import shipped
from toolint.syntax.documents import PARSERS
from toolint.wire.values import field, items

_TOOLS_KEY = r"""tools(?<![\w-]tools)(?:["']?[ \t]*[:=]|\]\])"""
_PROMPT_KEY = r"""(?:[pP]rompt|[iI]nstruction|system)[\w-]{0,24}["']?[ \t]*[:=\]]"""
_AGENT_WORD = r"(?i)agent|assistant|persona(?!l)|(?<![a-z])(?:roles?|bots?|prompts)(?![a-z])"
_AMONG_SKILLS = r"(?i)(?:^|/)skills/(?!(?:.*/)?(?:sub-?)?agents/)"
_PROMPT_ENDINGS = ("", "_file", "_path", "_template", "_text", "_template_file", "_template_path")
_MAX_DEPTH = 3


class AgentSpec(NamedTuple):
    """One agent in a file. `data` is its mapping as written, and `fields` the same with keys in snake case."""

    data: Mapping[Any, Any]
    fields: Mapping[str, Any]
    label: str | None  # the key that holds it
    around: tuple[Mapping[Any, Any], ...]  # the mappings that it lies in


def _word_lists() -> dict[str, str]:
    return shipped(__file__, "agent_words.toml")


@cache
def words(name: str) -> tuple[str, ...]:
    return tuple(_word_lists()[name].split())


def key_name(key: object) -> str:
    return snake_case(str(key)).replace("-", "_").lstrip("$")


def fields_of(data: Mapping[Any, Any]) -> dict[str, Any]:
    fields = {key_name(key): value for key, value in {**agent_section(data), **data}.items()}
    if field(fields.get("prompts"), "path", "file", "system") is not None:
        fields.setdefault("prompt", fields["prompts"])
    return fields


def agent_section(data: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The name and the prompt may stand under `agent`, with the tools beside it."""
    section = data.get("agent")
    return section if isinstance(section, Mapping) and "tools" in data and "tools" not in section else {}


def files_with_tools(paths: ScopePaths) -> list[str]:
    """All that `may_hold_agents` could accept."""
    in_frontmatter = paths.passing(ending_in([".md"]), has_match, r"\A(?:\xef\xbb\xbf)?\s*---", "\ntools")
    return paths.in_order(in_frontmatter, paths.passing(ending_in(PARSERS), has_match, _TOOLS_KEY))


def may_hold_agents(path: str, data: bytes, *, is_named: bool = False) -> bool:
    """A quick test of the bytes, and then of the path. The path of a file that the user names is not tested."""
    if suffix(path) == ".md":
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        found = data.startswith(b"---") and b"\ntools" in data.partition(b"\n---")[0]
    else:
        found = has_match(data, _TOOLS_KEY) and has_match(data, _PROMPT_KEY)
    if not found or is_named:
        return found
    *folders, name = path.lower().split("/")
    is_foreign = any(fnmatchcase(name, pattern) for pattern in words("foreign_files"))
    return not is_foreign and set(folders).isdisjoint(words("foreign_folders"))


def is_json_without_agents(path: str, source: str) -> bool:
    """A parse with places is slow, and most big JSON files that hold the words are translations, specs or logs."""
    try:
        return suffix(path) == ".json" and not any(agent_specs(json.loads(source), path))
    except (ValueError, RecursionError):
        return False


def prompt_keys(fields: Mapping[str, Any]) -> list[str]:
    keys = (key + ending for key in words("prompt_keys") for ending in _PROMPT_ENDINGS)
    return [key for key in keys if fields.get(key) and isinstance(fields[key], (str, list, Mapping))]


def agent_specs(
    data: object, path: str, keys: tuple[str, ...] = (), around: tuple[Mapping[Any, Any], ...] = ()
) -> Iterator[AgentSpec]:
    """The agents of a document. `keys` lead to `data`, with "" for an item of a list."""
    if len(keys) > _MAX_DEPTH:
        return
    if isinstance(data, list):
        for item in filter(_may_hold_keys, data):
            yield from agent_specs(item, path, (*keys, ""), around)
    elif isinstance(data, Mapping):
        fields = fields_of(data)
        if _is_foreign(fields) or (not keys and _is_docker_agent(fields)):
            return
        if _is_agent(fields, path, keys):
            yield AgentSpec(data, fields, keys[-1] if keys else None, around)
        for key, value in data.items():
            if (
                _may_hold_keys(value)
                and isinstance(key, str)
                and key != "tools"
                and key not in words("foreign_holders")
            ):
                yield from agent_specs(value, path, (*keys, key), (*around, data))


def _may_hold_keys(value: object) -> bool:
    return isinstance(value, (list, dict))


def is_markdown_agent(fields: Mapping[str, Any], path: str) -> bool:
    if not _lists_tools(fields) or _is_foreign(fields) or not fields.keys().isdisjoint(words("page_keys")):
        return False
    # A host's built-in names, as in a Claude Code plugin, or Gemini CLI's and Copilot's own keys.
    listed = re.findall(r"[\w-]+", " ".join(each for each in items(fields["tools"]) if isinstance(each, str)))
    if any(name in words("claude_code_tools") or name.startswith("mcp__") for name in listed):
        return False
    if isinstance(fields["tools"], Mapping) or not fields.keys().isdisjoint(("permission_mode", "user_invocable")):
        return False
    is_placed_so = re.search(_AGENT_WORD, path) and not is_among_skills(path)
    return bool(is_placed_so) or ("model" in fields and "title" not in fields)


def is_among_skills(path: str) -> bool:
    """A skill lists the tools that it is about, and runs within some agent."""
    return re.search(_AMONG_SKILLS, path) is not None


def was_meant_as_agent(path: str, source: str) -> bool:
    """Whether a file that does not parse evidently set out to be an agent, and is no template or JSON Lines."""
    is_named_so = bool(re.search(r"(?i)(?:^|/)agents/[^/]+$|agents?\.\w+$", path))
    if suffix(path) == ".md":  # its body is the prompt, and only its encoding can be at fault
        return is_named_so
    if re.search(r"\{[{%]|<%|\$\{", source) or (
        suffix(path) == ".json" and re.search(r"(?m)^\s*/[/*]|\}\s*\{", source)
    ):
        return False
    if re.search(r"\b(?:backstory|toolsets|jobs|services|expected\w*)\W?\s*:", source):
        return False
    prompt = r"""(?m)^[ \t{-]*["']?(?:system_?[pP]rompt|instructions|prompt)\w*["']?[ \t]*[:=]"""
    # Wherever it lies, a system prompt and tools side by side at its top make it an agent.
    top_keys = set(map(key_name, re.findall(r"""(?m)^["']?([\w-]+)["']?[ \t]*[:=]""", source)))
    return {"system_prompt", "tools"} <= top_keys or (is_named_so and bool(re.search(prompt, source)))


def _is_agent(fields: Mapping[str, Any], path: str, keys: tuple[str, ...]) -> bool:
    if not _lists_tools(fields) or not (prompts := prompt_keys(fields)):
        return False
    if any(key.startswith(("system_prompt", "system_message", "system_instruction")) for key in prompts):
        return True
    if "" in keys and fields.keys().isdisjoint(("name", "role", "agent", "agent_name")):
        return bool(re.search(_AGENT_WORD, " ".join(keys)))  # nameless rows are a data set
    # A recipe has instructions and tools too.
    speaks_to_model = any(str(fields[key]).lstrip().startswith("You are ") for key in prompts)
    has_model = not fields.keys().isdisjoint(("model", "llm", "temperature"))
    return speaks_to_model or has_model or bool(re.search(_AGENT_WORD, " ".join((path, *keys))))


def _lists_tools(fields: Mapping[str, Any]) -> bool:
    return isinstance(fields.get("tools"), (str, list, Mapping))


def _is_foreign(fields: Mapping[str, Any]) -> bool:
    return any(
        key in words("foreign_keys")
        or (
            key.partition("_")[0] in words("record_words")
            and key not in words("harmless_record_keys")
            and not (isinstance(value, Mapping) and "tools" in value)  # an agent called `answer_writer`
        )
        for key, value in fields.items()
    )


def _is_docker_agent(fields: Mapping[str, Any]) -> bool:
    agents = fields.get("agents")
    return isinstance(agents, Mapping) and any(
        isinstance(agent, Mapping) and "toolsets" in agent and "instruction" in agent for agent in agents.values()
    )
