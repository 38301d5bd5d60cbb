"""What the roles that other readers found already account for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from toolint.model import Role, Span, Text, Tool, rough_span


class Claims:
    def __init__(self, roles: Sequence[Role]) -> None:
        self._roles = roles
        self.tools = list(dict.fromkeys(offer.tool for role in roles for offer in role.offers))

    @cached_property
    def literals(self) -> set[Span]:
        """Where the strings are that some role shows its model."""
        return {piece.origin.span for text in self._texts() for piece in text.pieces if piece.origin}

    @cached_property
    def files(self) -> set[str]:
        found = {span.file for span in self.literals} | {span.file for _, span in self._places}
        return found | {file for role in self._roles for file in (role.span.file, *role.reads)}

    def has_tool(self, tool: Tool) -> bool:
        return (tool.name, rough_span(tool.place)) in self._places

    @cached_property
    def _places(self) -> set[tuple[str, Span]]:
        return {(tool.name, rough_span(tool.place)) for tool in self.tools}

    def _texts(self) -> Iterator[Text]:
        for role in self._roles:
            yield from (prompt.text for prompt in role.prompts)
        for tool in self.tools:
            yield from (tool.description, *tool.parameter_texts, *tool.results)
