"""Checks a tool's name and the wrapper around its schema against an API's rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolint.analysis.schemas.targets import Flaw, Limits
from toolint.model import Tool

_SHAPES = {
    "openai-chat": "it is wrapped for Chat Completions",
    "untyped-chat": 'it lacks `"type": "function"`',
    "openai-responses": "it is written flat, as for the Responses API",
    "named": "it is written with neither a `type` nor a wrapper",
    "gemini": "it is wrapped for Gemini",
    "bedrock": "it is wrapped for Bedrock",
}


def name_flaws(tool: Tool, api: Limits) -> Iterator[Flaw]:
    name, most = tool.name, api["name_length"]
    is_universal = not re.fullmatch(r"[A-Za-z0-9_.:-]{1,128}", name)
    if not name:
        fix = "Give it a name of ASCII letters, since a framework may drop all others."
        yield Flaw("its name is empty", fix, is_universal=True)
    elif wrong := re.search(f"[^{api['name_characters']}]", name):
        shown = "a space" if wrong[0] == " " else f"`{wrong[0]}`"
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")[:64]
        example = f", as in `{plain}`" if plain and name.isascii() else ""
        fix = f"Use only ASCII letters, digits, `_` and `-`{example}."
        yield Flaw(f"its name holds {shown}, which {api['maker']} rejects", fix, is_universal=is_universal)
    elif len(name) > most:
        what = f"its name has {len(name)} characters, and {api['maker']} takes at most {most}"
        yield Flaw(what, "Shorten it to 64 characters, counting any prefix.", is_universal=is_universal)
    elif "name_start" in api and not re.match(f"[{api['name_start']}]", name):
        yield Flaw(f"its name starts with `{name[0]}`, which {api['maker']} rejects", "Start it with a letter or `_`.")


def wrapper_flaw(tool: Tool, api: Limits) -> Flaw | None:
    written = tool.definition
    if written is None or written.wrapper is None or not written.is_sent_as_written:
        return None
    fix, key = f"Write `{api['shape']}`.", written.schema_key
    if written.wrapper != api["wrapper"]:
        return Flaw(f"{_SHAPES[written.wrapper]}, but it is sent to {api['title']}", fix, written.place)
    needs_schema = api.get("needs_schema", False)
    if key and key not in api["schema_keys"]:
        what = f"its schema is under `{key}`, but {api['title']} reads `{api['schema_keys'][0]}`"
        return Flaw(what, fix, written.place, is_certain=needs_schema)
    if key is None and needs_schema:
        return Flaw(f"it has no `{api['schema_keys'][0]}`, which {api['title']} requires", fix, written.place)
    if written.empty_description and api.get("no_empty_description"):
        return Flaw(f"its description is empty, which {api['maker']} rejects", "Describe the tool.")
    return None
