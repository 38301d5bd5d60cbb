"""Mastra. Checked against @mastra/core 0.24 and 1.85."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Dict, Instance, Unknown, Value
from toolint.evaluate.script import classes
from toolint.index.script.triggers import Trigger
from toolint.model import Role, Text
from toolint.project.files import parent
from toolint.readers.builder import chat_format
from toolint.readers.builder.heap_tools import ANY_ERROR, Style
from toolint.readers.script.ai_sdk import keep_active, offer_under_key
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, setting
from toolint.wire.hosted import other_names_in

LIBRARY = Library("@mastra/core")
_AGENT = LIBRARY.cls("Agent", is_role=True)
_AGENT.method("constructor")(lambda it, agent, args: classes.take_options(it, agent, args.get(0)))
LIBRARY.function("createTool")(lambda _, args: args.get(0))

_LONGEST_NAME = 63
_SUSPENDED = "suspendedToolCallId suspendedToolRunId resumeData"
# Each setting with the prefix of its tools' names, and their parameters in version 1.
_DELEGATES = {
    "agents": ("agent-", f"prompt* threadId resourceId instructions maxSteps {_SUSPENDED}"),
    "workflows": ("workflow-", f"inputData* {_SUSPENDED}"),
}
_FIRST_WITH_PREFIXES = (0, 22)
_GIVEN_PER_CALL = r"toolsets\b|clientTools\b|@ag-ui/mastra"


def _cleaned(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return (name if re.match(r"[A-Za-z_]", name) else f"_{name}")[:_LONGEST_NAME]


_STYLE = Style(forwards=ANY_ERROR, rename=_cleaned)
_STRICT = Style(forwards=ANY_ERROR, rename=_cleaned, all_required=True, closed=True)


def read(reading: ScriptReading) -> Iterator[Role]:
    return read_each(reading, _AGENT, "mastra", _fill)


def _fill(builder: ScriptBuilder) -> Iterable[Role]:
    it, given = builder.it, builder.subject.attrs
    version = it.index.packages.version(parent(builder.subject.span.file), "@mastra/core")
    is_new = version is None or version[0] > 0
    chat_format.add_content(builder, builder.resolved(builder.get("instructions")), "system")
    is_strict = is_new and _is_openai(it.settle(given.get("model")))
    offer = partial(offer_under_key, builder, _STRICT if is_strict else _STYLE, "strict" if is_strict else "input")
    builder.each_entry(builder.resolved(builder.get("tools")), offer)
    for name, (prefix, parameters) in _DELEGATES.items():
        is_prefixed = version is None or version >= _FIRST_WITH_PREFIXES
        delegate = partial(_delegate, builder, prefix if is_prefixed else "", parameters if is_new else None)
        builder.each_entry(builder.resolved(given.get(name)), delegate)
    if isinstance(options := given.get("defaultOptions"), Dict):
        keep_active(builder, setting(it, options, "activeTools"))
    if given.get("memory") is not None:
        builder.peers.add("updateWorkingMemory")
    for name in ("browser", "skills", "workspace"):
        builder.when(
            given.get(name), partial(builder.gap, f"its `{name}` setting brings tools of its own", None, "outside")
        )
    if any(
        "Tool" in getattr(item.value, "type_name", "Tool")
        for item in it.items(builder.resolved(given.get("inputProcessors")))
    ):
        builder.gap("one of its `inputProcessors` may bring tools")
    if it.index.matching(_GIVEN_PER_CALL):
        builder.gap("it may be given further tools with each call", kind="outside")
    builder.peers |= other_names_in(builder.offers)
    return builder.roles(model=given.get("model"))


def _is_openai(model: Value) -> bool:
    """For such a model, version 1 makes every field required."""
    if isinstance(model, Text):
        return model.flat.startswith("openai/")
    return isinstance(model, Unknown) and model.symbol.startswith("@ai-sdk/openai.openai")


def _delegate(builder: ScriptBuilder, prefix: str, parameters: str | None, key: Value, target: Value) -> None:
    it = builder.it
    if (name := it.string(key)) is None:
        builder.unresolved(key)
        return
    builder.builtin(_cleaned(prefix + name), parameters)
    known_as = [setting(it, target, each) for each in ("id", "name")] if isinstance(target, Instance) else []
    builder.peers |= {name, *filter(None, map(it.string, known_as))}


READER = ScriptReader((LIBRARY,), (Trigger("Agent", is_common=True),), read)
