"""What a span says of a request to a model or of a tool's run, with no trace of the convention that it followed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from toolint.audit.logs.traces.messages import Message

MODEL, TOOL, OTHER = "model", "tool", "other"


@dataclass
class Operation:
    """What was not recorded is None. It holds only JSON."""

    kind: str
    trace: str
    id: str
    parent: str
    name: str  # of the span, or of the tool
    start: float
    end: float
    line: int
    is_log_record: bool = False
    is_partial: bool = False
    has_lost_messages: bool = False  # the oldest, to the SDK's limit on the number of attributes
    session: str | None = None
    error: str | None = None

    settings: dict[str, Any] = field(default_factory=dict)  # of the request, such as `model`
    instructions: str | None = None
    messages: list[Message] | None = None
    told: list[Message] = field(default_factory=list)  # in events, one each
    tools: list[Any] | None = None
    reply: Message | None = None
    reply_id: str | None = None
    finish_reason: str | None = None
    usage: dict[str, int] | None = None

    call_id: str | None = None
    arguments: str | None = None
    result: str | None = None

    @property
    def history(self) -> list[Message]:
        return self.messages or self.told

    @property
    def is_blank(self) -> bool:
        """With content capture off, some instrumentations still record the roles and the names of calls."""
        return all(message["content"] is None for message in self.history if message["role"] != "system")

    @property
    def opening(self) -> str | None:
        """What tells one run from another when each request is a trace of its own."""
        return next((message["content"] for message in self.history if message["role"] == "user"), None)

    @property
    def latest_turn(self) -> list[Message]:
        """The model's last messages in the history, and all that follow them."""
        history = self.history
        start = len(history)
        while start and history[start - 1]["role"] != "assistant":
            start -= 1
        while start and history[start - 1]["role"] == "assistant":
            start -= 1
        return history[start:]

    def fill_from(self, other: Operation) -> None:
        self.settings = other.settings | self.settings
        for key, value in vars(other).items():
            if getattr(self, key) is None:
                setattr(self, key, value)
