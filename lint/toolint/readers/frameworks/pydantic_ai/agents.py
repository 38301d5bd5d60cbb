"""Makes one Role for each Pydantic AI agent, and one for each run that adds tools, instructions or an output type."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from toolint.evaluate.core.values import Instance, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, Condition, Role, any_of
from toolint.readers.builder.heap_tools import or_else
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.pydantic_ai import library as lib
from toolint.readers.frameworks.pydantic_ai import toolsets
from toolint.readers.frameworks.pydantic_ai.capabilities import Capabilities
from toolint.readers.frameworks.pydantic_ai.outputs import add_outputs

_RUN_KEYWORDS = (*lib.TOOL_KEYWORDS, "instructions", "output_type", "result_type")


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    all_runs = it.instances_of(lib.RUN)
    for agent in it.instances_of(lib.AGENT):
        runs = [run for run in all_runs if run.attrs["agent"] is agent]
        special = [run for run in runs if run.open or any(run.attrs.get(name) is not None for name in _RUN_KEYWORDS)]
        plain = any_of(run.born for run in runs if run not in special) if special else agent.born
        yield from _read(reading, agent, None, plain)
        for number, run in enumerate(special, 1):
            for role in _read(reading, agent, run, run.born):
                is_alone = plain is FALSE and len(special) == 1
                yield role if is_alone else replace(role, variant=f"{role.variant},run{number}".lstrip(","))


def _read(reading: Reading, agent: Instance, run: Instance | None, when: Condition) -> list[Role]:
    it, subject = reading.it, copy(agent)
    subject.born &= when
    if subject.born is FALSE:
        return []
    subject.assumptions = agent.assumptions + (run.assumptions if run else [])
    extra = run.attrs if run else {}

    def setting(*names: str) -> Value:
        """The run's value, else the agent's."""
        value: Value = None
        for given in (source.get(name) for source in (agent.attrs, extra) for name in names):
            value = _override(it, given, value)
        return value

    with reading.at(subject):
        builder = RoleBuilder(reading, subject, "pydantic-ai", agent.attrs.get("name"))
        capabilities = Capabilities(builder, setting("model"))
        toolsets.add_own(builder, agent)
        toolsets.add_instructions(builder, extra.get("instructions"))
        toolsets.add_toolsets(builder, extra.get("toolsets"))
        for source in (agent.attrs, extra):
            capabilities.add(source.get("capabilities"))
            for name in ("builtin_tools", "native_tools"):
                capabilities.add_native(source.get(name))
        if (prepare := agent.attrs.get("prepare_tools")) is not None:
            capabilities.preparers.append(prepare)
        capabilities.finish()
        add_outputs(builder, setting("result_type", "output_type"))
        builder.each(lib.VALIDATORS.get(agent), lambda validator: _add_retry_texts(builder, validator))
        if run and run.open:
            builder.unresolved(run.open)
        for opening in it.instances_of(lib.OPENING):
            if opening.attrs["agent"] is agent or not isinstance(opening.attrs["agent"], Instance):
                builder.gap(it.text(opening.attrs["reason"]).flat, opening.span)
        builder.sent_with(capabilities.api, extra.get("model_settings"), agent.attrs.get("model_settings"))
        return list(builder.roles(model=setting("model")))


def _override(it: Interpreter, given: Value, earlier: Value) -> Value:
    return or_else(it, given, lambda: earlier)


def _add_retry_texts(builder: RoleBuilder, validator: Value) -> None:
    for outcome in builder.reading.trial(validator).outcomes:
        for text in outcome.texts if outcome.raised and "ModelRetry" in outcome.raised else ():
            builder.add_prompt(text, "occasional")
