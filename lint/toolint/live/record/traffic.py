"""What came in during one run: the distinct standing requests, and a log of the pairs if one was asked for."""

from __future__ import annotations

import json
import re
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from toolint.config.recording import Recording
from toolint.identifiers import snake_case
from toolint.live.redaction import Redactor
from toolint.safety.server_secrets import names_a_secret
from toolint.wire.endpoints import Endpoint
from toolint.wire.replies import decoded
from toolint.wire.requests import TEXT_FIELDS, read_prompts
from toolint.wire.standing import standing_request
from toolint.wire.tool_lists import tool_lists
from toolint.wire.values import items

MAX_DISTINCT = 100


class Traffic:
    """Safe in threads."""

    def __init__(self, secrets: Iterable[str], log: BinaryIO | None) -> None:
        self.count = 0  # of the requests for a model's reply
        self.unsaved = 0  # those past the limit
        self.troubles = Counter[str]()  # what we could not answer or forward, in words
        self._secrets = set(secrets)
        self._log = log
        self._distinct: dict[str, Recording] = {}
        self._lock = threading.Lock()

    def add(self, endpoint: Endpoint, body: dict[str, Any], headers: Mapping[str, str]) -> int:
        """The request's number. Its headers only tell which further values must be masked."""
        recording = Recording(endpoint.api, standing_request(endpoint.with_model(body)))
        key = identity(recording)
        with self._lock:
            self._secrets.update(value.rpartition(" ")[2] for name, value in headers.items() if names_a_secret(name))
            self.count += 1
            if key in self._distinct or len(self._distinct) < MAX_DISTINCT:
                self._distinct.setdefault(key, recording)
            else:
                self.unsaved += 1
            return self.count

    def trouble(self, words: str) -> None:
        with self._lock:
            self.troubles[words] += 1

    @property
    def is_logged(self) -> bool:
        return self._log is not None

    def log(self, endpoint: Endpoint, body: dict[str, Any], status: int, reply: str) -> None:
        if self._log is None:
            return
        pair = {"request": endpoint.with_model(body), "status": status, "response": decoded(reply) or reply}
        line = json.dumps(self.redactor().data(pair), ensure_ascii=False) + "\n"
        with self._lock:
            try:
                self._log.write(line.encode(errors="backslashreplace"))
            except (OSError, ValueError) as error:
                self.troubles[f"the log can't be written: {getattr(error, 'strerror', 'it was closed')}"] += 1

    def redactor(self) -> Redactor:
        with self._lock:
            return Redactor(self._secrets, ())

    def recordings(self) -> list[Recording]:
        """Masked, and in an order that does not depend on which came first."""
        redactor = self.redactor()
        with self._lock:
            masked = [each._replace(request=redactor.data(each.request)) for each in self._distinct.values()]
        return [each for _, each in sorted({identity(each): each for each in masked}.items())]


def identity(recording: Recording) -> str:
    """Numbers in a prompt don't count, since prompts hold clocks and ids. Nor does the order of tools or keys."""
    request = recording.request
    prompts = [re.sub(r"\b\w*\d\w*", "0", prompt.text.flat) for prompt in read_prompts(request)]
    tools = sorted(json.dumps(tool, sort_keys=True) for _, listed in tool_lists(request) for tool in items(listed))
    settings = {key: value for key, value in request.items() if snake_case(key) not in {*TEXT_FIELDS, "tools"}}
    return json.dumps([prompts, tools, recording.api, settings], sort_keys=True)
