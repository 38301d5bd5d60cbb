from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.model import Note, Problem, Severity
from toolint.rule import role_rule
from toolint.wording import counted


@role_rule("invalid-schema", Severity.ERROR)
def invalid_schema(facts: RoleFacts) -> Iterator[Problem]:
    """The API that a role targets would reject a tool's name, its wrapper or its schema.

    ## Why it matters

    One bad definition fails the whole request, whichever tool the model would have called, and each API has its own
    limits. This rule finds the wrapper of another API, a name that is too long or holds a dot, an array without
    `items`, a `required` name that is no property, what strict mode does not take, and invalid JSON Schema.

    It is an error when the request goes to the API's maker, when every API rejects it, or when the SDK refuses to send
    it. It is a warning when another server may answer, as with a `base_url` that is set at run time; when a framework
    rewrites the schema for its API; and for an MCP server or a file of tools, whose clients are unknown. A schema that
    a framework derives from a signature is left to the framework, except for a `dict` parameter in strict mode.

    ## Bad

    ```python
    from openai import OpenAI

    schema = {"type": "object", "properties": {"isbns": {"type": "array", "description": "One ISBN for each book."}}}
    reserve = {"name": "reserve_books", "description": "Reserve books for pickup at the library.", "parameters": schema}
    OpenAI().chat.completions.create(
        model="gpt-4.1",
        messages=[{"role": "system", "content": "You help the library's members."}],
        tools=[{"type": "function", "function": reserve}],
    )
    ```

    ## Good

    ```python
    from openai import OpenAI

    isbns = {"type": "array", "items": {"type": "string"}, "description": "One ISBN for each book."}
    schema = {"type": "object", "properties": {"isbns": isbns}}
    reserve = {"name": "reserve_books", "description": "Reserve books for pickup at the library.", "parameters": schema}
    OpenAI().chat.completions.create(
        model="gpt-4.1",
        messages=[{"role": "system", "content": "You help the library's members."}],
        tools=[{"type": "function", "function": reserve}],
    )
    ```
    """
    role = facts.role
    if not role.offers:
        return
    from toolint.analysis.schemas import Rejection, rejections

    # A flaw that is spelt once, as in an adapter that wraps every tool, is told once.
    alike: dict[object, list[Rejection]] = {}
    for each in rejections(role, facts.model):
        alike.setdefault((each.flaw, each.is_proved, None if each.flaw.place else each.tool), []).append(each)
    for group in alike.values():
        tool, flaw, is_proved = min(group, key=lambda each: each.tool.name if each.tool else "")
        others = len({each.tool.name for each in group if each.tool}) - 1
        name = next(filter(None, (tool.name, *tool.aliases)), "") if tool else role.name
        subject = f"`{name}`" + (f" and {counted(others, 'other tool')}" if others > 0 else "")
        yield Problem(
            f"In {subject}, {flaw.what}.",
            flaw.place or (tool.place if tool else role.tools_span or role.span),
            flaw.fix,
            tool=tool.name if tool else None,
            severity=Severity.ERROR if is_proved else Severity.WARNING,
            related=(Note(tool.place, "the tool is defined here"),) if tool and flaw.place else (),
        )
