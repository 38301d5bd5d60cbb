"""What a role sends in the default configuration, as the fields of a chat request."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from toolint.analysis.facts import RoleFacts
from toolint.analysis.tokens.first_request import first_request
from toolint.analysis.tokens.notations import Function
from toolint.model import HOLE, Atom, Condition, Exposure, Kind, Request, Role
from toolint.model.atom import is_customised
from toolint.model.condition import all_false
from toolint.wire.messages import built_in
from toolint.wire.values import exact, field
from toolint.wording import listed

# What frameworks put before a model's name to choose a client.
_CLIENT_PREFIX = (
    r"^(?:(?:litellm|openai(?:[-_]chat|_like)?|ollama(?:_chat)?|(?:hosted_)?vllm|lm_?studio|llamafile)[/:])"
)
_SAMPLING = ("temperature", "top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty")
_THINKING = ("chat_template_kwargs", "reasoning_effort")
# Under another API's client, these names may be its own arguments, which it never sends.
_THINKING_IN_CHAT = ("enable_thinking", "think")


@dataclass(frozen=True, eq=False)
class Subject:
    facts: RoleFacts
    system: str
    task: str  # what the role puts before the user's words
    functions: tuple[Function, ...]
    settings: dict[str, Any]  # request fields for sampling, thinking and the choice of a tool
    is_guess: bool  # it has no tool by default, so it is sent all that it can have
    caveats: tuple[str, ...]  # how the role's real request differs

    @property
    def role(self) -> Role:
        return self.facts.role

    @property
    def tool_names(self) -> list[str]:
        return [function["name"] for function in self.functions]

    @property
    def size(self) -> int:
        return len(json.dumps([self.system, self.task, self.functions]))

    @property
    def model_spellings(self) -> list[str]:
        """As written and then without each prefix, since `openai/gpt-oss-20b` is also a model's whole name."""
        spellings = [self.facts.model] if self.facts.model else []
        while spellings and (shorter := re.sub(_CLIENT_PREFIX, "", spellings[-1])) not in ("", spellings[-1]):
            spellings.append(shorter)
        return spellings

    @property
    def bare_model(self) -> str | None:
        """Without its first prefix, whatever that is."""
        return self.facts.model and re.sub(r"^[\w-]+[/:]", "", self.facts.model)

    @property
    def may_limit_thinking(self) -> bool:
        """Whether the role may do so by a setting that we don't send."""
        request = self.role.request
        unsent = request.options.keys() - self.settings.keys()
        return not request.options_are_complete or any(re.search("think|reason|template", name) for name in unsent)

    def opening(self, words: str, *, with_prompt: bool = True) -> list[dict[str, Any]]:
        """The messages of a first request in which the user says `words`."""
        system, task = (self.system, self.task) if with_prompt else ("", "")
        user = {"role": "user", "content": f"{task}\n\n{words}" if task else words}
        return [{"role": "system", "content": system}, user] if system else [user]


def parses_its_own_calls(role: Role) -> bool:
    return role.calls_as_code or role.writes_its_calls or role.request.tools_travel == "prompt"


def subject_of(facts: RoleFacts) -> Subject:
    role = facts.role
    request = first_request(_settled(role, _as_shipped))
    is_guess = False
    if not request.visible:  # so the role isn't meant to run as shipped, or a run-time filter hides them all
        widest = first_request(_settled(role, lambda when: when.forget(_is_unclear)))
        request, is_guess = (widest, True) if widest.visible else (request, False)
    # A provider's own tool has no schema, and no meaning on another server.
    tools = [tool for tool in request.visible if tool.schema is not None or not tool.builtin]
    functions = {tool.name: _as_sent(built_in(request.functions[tool])) for tool in tools}
    sent = () if parses_its_own_calls(role) else tuple(functions.values())
    texts = {message["role"]: message["content"].strip() and message["content"] for message in request.messages}
    return Subject(
        facts=facts,
        system=texts.get("system", ""),
        task=texts.get("user", ""),
        functions=sent,
        settings=_settings(role.request, set(functions)),
        is_guess=is_guess,
        caveats=tuple(_caveats(role, set(functions), is_guess)),
    )


def _settled(role: Role, settle: Callable[[Condition], Condition]) -> Role:
    """A saved request also loses its conversation, which belongs to one run."""
    return replace(
        role,
        prompts=tuple(replace(prompt, text=prompt.text.map_conditions(settle)) for prompt in role.prompts),
        offers=tuple(replace(offer, when=settle(offer.when)) for offer in role.offers),
        request=replace(role.request, messages=None),
    )


def _as_shipped(when: Condition) -> Condition:
    """With no variable set and no option given."""
    unset = (tested for tested in when.atoms() if tested.kind is Kind.ENV or is_customised(tested))
    return when.given(all_false(unset))


def _is_unclear(tested: Atom) -> bool:
    return tested.kind is Kind.UNCLEAR


def _as_sent(data: Any, key: str = "") -> Any:
    """Without holes, and with Gemini's `STRING` as JSON Schema spells it."""
    if isinstance(data, dict):
        return {name: _as_sent(value, name) for name, value in data.items()}
    if isinstance(data, list):
        return [_as_sent(item, key) for item in data]
    if isinstance(data, str):
        is_type = key == "type" and data in ("STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT")
        return data.lower() if is_type else data.replace(HOLE, "")
    return data


def _settings(request: Request, tools: set[str]) -> dict[str, Any]:
    options, settings = request.options, {}
    for name in (*_SAMPLING, *_THINKING, *(_THINKING_IN_CHAT if request.api == "openai-chat" else ())):
        if _is_known(value := options.get(name)):
            settings[name] = built_in(value)
    # Without its `tool_choice`, a role could be refused by a server that suits it: vLLM needs no parser for these.
    if (choice := options.get("tool_choice")) == "required":
        settings["tool_choice"] = "required"
    elif (forced := exact(field(field(choice, "function"), "name"))) in tools:
        settings["tool_choice"] = {"type": "function", "function": {"name": forced}}
    if request.api == "ollama" and any(options.get(name) is False for name in ("think", "reasoning")):
        settings["reasoning_effort"] = "none"  # the same switch on Ollama's `/v1`
    return settings


def _is_known(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_known, (*value, *value.values())))
    return HOLE not in value if isinstance(value, str) else isinstance(value, (bool, int, float))


def _caveats(role: Role, sent: set[str], is_guess: bool) -> Iterator[str]:
    if role.request.api not in (None, "openai-chat", "mcp"):
        yield f"Its client speaks another API ({role.request.api}), which the server may treat differently."
    if parses_its_own_calls(role):
        yield "Its harness reads calls from the text, so no list of tools is sent."
    elif is_guess:
        yield "Which of its tools it gets is decided at run time, so all are sent."
    offered = (offer.tool.name for offer in role.offers if offer.exposure is Exposure.VISIBLE)
    if left_out := sorted(set(offered) - sent):
        yield f"Not sent, being a provider's own or not there by default: {listed(left_out)}."
    if not role.is_complete:
        yield "It may have more tools than toolint can see."
    # A task that is nothing but a hole is the user's message, which we supply.
    prompts = [
        each for each in role.prompts if each.kind == "system" or (each.kind == "task" and each.text.flat != HOLE)
    ]
    if holes := [hole.label for prompt in prompts for hole in prompt.text.holes]:
        yield f"Left out of its prompt, being known only at run time: {listed(list(dict.fromkeys(holes)))}."
    if role.request.framework_tokens:
        yield f"Its framework adds about {role.request.framework_tokens:,} tokens of prompt, which are not sent."
