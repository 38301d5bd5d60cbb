"""Counts the tokens of one role's first request: its prompts, its tools, and each tool alone."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from toolint.analysis.tokens.families import Family, family_of
from toolint.analysis.tokens.first_request import FirstRequest, first_request
from toolint.analysis.tokens.notations import as_json
from toolint.analysis.tokens.request_counters import FamilyCounter, Refused, RequestCounter
from toolint.analysis.tokens.vocabulary import count_bytes, count_text, count_with_single_digits
from toolint.model import Role, Tool

if TYPE_CHECKING:
    from toolint.analysis.tokens.exact import Tokenizer

_CJK = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_MUCH_CJK = 0.05  # of all characters, JSON's own included
_CJK_MARGIN = 0.1


class TokenCount(NamedTuple):
    """`total` is `prompt + tools`: the first request in its heaviest configuration, without room for the reply."""

    prompt: int  # the messages, with what the template and the framework add
    tools: int  # what the tools add to that; 0 where the template drops them
    total: int
    per_tool: dict[str, int]  # each definition's size, hidden ones too
    full_cache: int  # what the heaviest hidden schemas add once the search has loaded all that it keeps
    kind: Literal["exact", "estimate", "lower bound"]
    margin: float  # how far off the counted part may be, as a fraction
    format_name: str
    format_is_known: bool
    drops_tools: bool
    note: str | None = None  # why a configured tokenizer was not used


class _Sizes(NamedTuple):
    prompt: int
    tools: int
    full_cache: int


class TokenCounter:
    """Only `count` loads a vocabulary."""

    def __init__(self, role: Role, model: str | None, tokenizer: Tokenizer | None = None) -> None:
        self._role = role
        self._model = model
        self._tokenizer = tokenizer

    @cached_property
    def drops_tools(self) -> bool:
        return self._tokenizer.template.drops_tools if self._tokenizer else self._family.drops_tools

    @cached_property
    def most(self) -> int:
        """An upper bound of `total + full_cache`."""
        if self._tokenizer:
            try:
                return sum(self._sizes(self._tokenizer.counter(count_bytes, self._role.request)))
            except Refused:
                pass  # `count` says so
        return sum(self._sizes(FamilyCounter(self._family, count_bytes)))

    @cached_property
    def count(self) -> TokenCount:
        note = None
        if tokenizer := self._tokenizer:
            try:
                return self._count(tokenizer.counter(tokenizer.count, self._role.request), tokenizer.name)
            except Refused as refusal:
                note = f"the chat template of `{tokenizer.name}` rejects this request: {refusal}"
        family = self._family
        counter = FamilyCounter(family, count_with_single_digits if family.single_digits else count_text)
        return self._count(counter, None, note)

    def _count(self, counter: RequestCounter, tokenizer: str | None, note: str | None = None) -> TokenCount:
        request, family = self._request, self._family
        sizes = self._sizes(counter)
        # Of namesakes, the one that is in the request comes last and wins.
        by_name = {tool.name: tool for tool in (*request.functions, *request.hidden, *request.visible)}
        is_exact = tokenizer is not None and not self._has_outlines
        return TokenCount(
            prompt=sizes.prompt,
            tools=sizes.tools,
            total=sizes.prompt + sizes.tools,
            per_tool={name: self._size(tool, counter) for name, tool in by_name.items()},
            full_cache=sizes.full_cache,
            kind="lower bound" if request.is_partial else "exact" if is_exact else "estimate",
            margin=0.0 if is_exact else _CJK_MARGIN if tokenizer else self._margin,
            format_name=tokenizer or family.name,
            format_is_known=tokenizer is not None or family.is_known,
            drops_tools=self.drops_tools,
            note=note,
        )

    def _sizes(self, counter: RequestCounter) -> _Sizes:
        role, request = self._role, self._request
        bare = counter.request(request.messages, ())
        prompt = bare + role.request.framework_tokens
        is_in_prompt = role.calls_as_code or role.request.tools_travel in ("prompt", "prompt if refused")
        if self.drops_tools and not is_in_prompt:
            return _Sizes(prompt, 0, 0)
        written = [request.functions[tool] for tool in request.visible if tool.tokens is None]
        tools = (
            sum(map(counter.tool, written)) if self.drops_tools else counter.request(request.messages, written) - bare
        )
        tools += sum(tool.tokens or 0 for tool in request.visible)
        tools += sum(counter.text(self._listing(tool)) for tool in request.listed)
        loaded = (role.search.keeps or role.search.loads or 1) if role.search else 0
        hidden = sorted((self._size(tool, counter) for tool in request.hidden), reverse=True) if loaded else []
        return _Sizes(prompt, tools, sum(hidden[:loaded]))

    def _size(self, tool: Tool, counter: RequestCounter) -> int:
        return counter.tool(self._request.functions[tool]) if tool.tokens is None else tool.tokens

    def _listing(self, tool: Tool) -> str:
        """OpenAI holds back only the parameters; other hosts show no more than the name."""
        is_openai = self._role.request.api == "openai-responses"
        return f"{tool.name}\n{self._request.functions[tool]['description'] if is_openai else ''}"

    @property
    def _has_outlines(self) -> bool:
        """Whether some part is known only by a size that was measured with another vocabulary."""
        request = self._request
        outlined = any(tool.tokens is not None for tool in request.visible)
        return bool(outlined or request.listed or self._role.request.framework_tokens)

    @property
    def _margin(self) -> float:
        request = self._request
        text = as_json([request.messages, [request.functions[tool] for tool in request.visible]])
        has_much_cjk = len(text) - len(re.sub(f"{_CJK}+", "", text)) > _MUCH_CJK * len(text)
        return max(self._family.margin, _CJK_MARGIN if has_much_cjk else 0)

    @cached_property
    def _family(self) -> Family:
        return family_of(self._model, self._role.request)

    @cached_property
    def _request(self) -> FirstRequest:
        return first_request(self._role)
