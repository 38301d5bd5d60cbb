"""The requests made for one role. Each is sent once, however many checks look at its outcome."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from toolint.analysis.tokens.notations import wrapped
from toolint.live.probe.connection import Unreachable
from toolint.live.probe.order import order_for
from toolint.live.probe.replies import Kind, Outcome, Reply, Trouble, outcome_of
from toolint.live.probe.servers import Body, Server
from toolint.live.probe.subject import Subject

Messages = Sequence[dict[str, Any]]

_REPLY_TOKENS = 512  # a small model may run on for ever, and on a CPU these take it a minute
_THINKER_TOKENS = 8192
_NO_ORDER = "What is 17 times 23?"
_PADDING = " Thank you very much." * 30  # enough to show in a count that is rounded
# Fields that some models refuse, with what they take instead.
_OPTIONAL = {"max_tokens": "max_completion_tokens", "temperature": None, "top_k": None, "min_p": None}


class Trial:
    def __init__(
        self, subject: Subject, server: Server, model: str | None, question: str | None, tell: Callable[[str], None]
    ) -> None:
        self.subject = subject
        self.server = server
        self.tell = tell
        self.spellings = [model] if model else subject.model_spellings
        listed = next(filter(None, map(server.listed_as, self.spellings)), None)
        # In `groq/llama3` the prefix names a provider, and in `acme/llama3` it may be part of the name.
        self.listed = listed or (server.listed_as(subject.bare_model) if subject.bare_model and not model else None)
        self.name_is_guess = self.listed != listed
        offered = list(server.listing or ())
        self.model = self.listed or next(iter(self.spellings), offered[0] if len(offered) == 1 else None)
        self.words = order_for(subject.functions).words if subject.functions else _NO_ORDER
        # The request that is measured: the user's own question if there is one.
        self.first_messages = subject.opening(question or self.words)
        self.obstacle: str | None = None  # once a check has found one: why the model's replies would prove nothing
        self.tool_obstacle: str | None = None  # the same, for the checks that need a call
        self.sees_tools = False  # whether that has been shown
        self._reply_tokens = _REPLY_TOKENS
        self._refused_fields: set[str] = set()
        self._outcomes: dict[str, Outcome] = {}

    def quote(self, text: str) -> str:
        """A name that the server gave."""
        return self.server.connection.quote(text, 100)

    def body(self, messages: Messages, *, with_tools: bool = True, **fields: Any) -> Body:
        body = {**self.subject.settings, "messages": list(messages), **fields}
        if self.model:
            body["model"] = self.model
        if with_tools and self.subject.functions:
            body["tools"] = [wrapped(function) for function in self.subject.functions]
        else:
            body.pop("tool_choice", None)
        return body

    @cached_property
    def opening(self) -> Outcome:
        """The first request, answered with one token. That loads the model, and shows whether it is refused."""
        outcome = self._one_token(self.first_messages)
        for spelling in () if self.listed else self.spellings[1:]:
            if isinstance(outcome, Trouble) and outcome.kind is Kind.NO_MODEL:
                self.model = spelling
                outcome = self._one_token(self.first_messages)
        if isinstance(outcome, Trouble) and outcome.kind in (Kind.SLOW, Kind.UNAVAILABLE):
            raise Unreachable(outcome.what, outcome.remedy)
        return outcome

    def refusal(self, kind: Kind) -> Trouble | None:
        return self.opening if isinstance(self.opening, Trouble) and self.opening.kind is kind else None

    @cached_property
    def context(self) -> int | None:
        return self.server.context(self.model)

    @cached_property
    def reported_tokens(self) -> int | None:
        """As the server's tokenizer counts the first request."""
        return self.server.count(self.body(self.first_messages))

    @cached_property
    def tokens(self) -> int | None:
        """Either count may fall short, as when an old vLLM's tokenizer ignores tools, but neither is too high."""
        return max(filter(None, (self.reported_tokens, self.used_tokens(self.first_messages))), default=None)

    @cached_property
    def rendered(self) -> str | None:
        return self.server.rendered(self.body(self.first_messages))

    def used_tokens(self, messages: Messages, *, with_tools: bool = True) -> int | None:
        """As the `usage` of a reply counts a request."""
        outcome = self._one_token(messages, with_tools=with_tools)
        return outcome.prompt_tokens if isinstance(outcome, Reply) else None

    def used_tokens_when_longer(self) -> int | None:
        """The same for the first request with more words. It is no higher if the server cuts requests."""
        *before, last = self.first_messages
        return self.used_tokens([*before, {**last, "content": last["content"] + _PADDING}])

    def reply(self, messages: Messages, **fields: Any) -> Outcome:
        """At temperature 0, so that a check gives the same result each time."""
        return self._with_room_to_think(self._once, messages, {"temperature": 0, **fields})

    def sample(self, messages: Messages) -> Outcome:
        """A new reply each time, under the role's own settings."""
        return self._with_room_to_think(self._send, messages, {})

    def _with_room_to_think(self, send: Callable[[Body], Outcome], messages: Messages, fields: Body) -> Outcome:
        def body() -> Body:
            # Some servers refuse a limit that doesn't fit. The margin is for the turns that a check adds.
            room = (self.context - self.tokens) * 3 // 4 if self.context and self.tokens else self._reply_tokens
            return self.body(messages, **{"max_tokens": max(1, min(self._reply_tokens, room)), **fields})

        outcome = send(first := body())
        if isinstance(outcome, Reply) and outcome.ends_in_thought and "max_tokens" not in fields:
            self._reply_tokens = _THINKER_TOKENS
            return outcome if body() == first else send(body())
        return outcome

    def _one_token(self, messages: Messages, *, with_tools: bool = True) -> Outcome:
        return self._once(self.body(messages, with_tools=with_tools, max_tokens=1))

    def _once(self, body: Body) -> Outcome:
        key = json.dumps(body)
        if key not in self._outcomes:
            self._outcomes[key] = self._send(body)
        return self._outcomes[key]

    def _send(self, body: Body) -> Outcome:
        """Raises Unreachable."""
        names = {key: _OPTIONAL[key] if key in self._refused_fields else key for key in body}
        sent = {name: body[key] for key, name in names.items() if name}
        outcome = outcome_of(self.server.chat(sent), self.server.connection, is_streamed="stream" in body)
        if isinstance(outcome, Reply):
            return outcome
        if outcome.kind is Kind.UNREACHABLE:
            raise Unreachable(outcome.what, outcome.remedy)
        refused = {key for key in _OPTIONAL if key in sent and _is_refused(key, outcome)}
        self._refused_fields |= refused
        return self._send(body) if refused else outcome


def _is_refused(key: str, trouble: Trouble) -> bool:
    needed = filter(None, (key, _OPTIONAL[key]))
    return trouble.kind is Kind.REFUSED and all(re.search(rf"\b{name}\b", trouble.what) for name in needed)
