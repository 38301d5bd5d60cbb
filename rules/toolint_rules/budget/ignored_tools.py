from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.served import brings_own_tool_format
from toolint.model import Note, Problem, Severity
from toolint.rule import role_rule


@role_rule("ignored-tools", Severity.ERROR)
def ignored_tools(facts: RoleFacts) -> Iterator[Problem]:
    """The model's chat template drops the tool list, so the model never sees a tool.

    ## Why it matters

    The stock templates of Gemma 3, Phi-4 and several others have no place for tools. A server such as llama.cpp takes
    the request all the same, and the model answers from memory or makes a result up.

    It is an error for a local model, and a warning when toolint can't tell who serves it. It does not fire where the
    server is given a template of its own, or writes the tools into the prompt itself.

    ## Bad

    ```python
    from openai import OpenAI

    def tool(room):
        return {"type": "function", "function": {"name": f"book_room_{room}", "description": f"Book room {room}."}}

    client = OpenAI(base_url="http://localhost:8080/v1")
    client.chat.completions.create(model="gemma-3-4b-it", messages=[], tools=[tool(1)])
    ```

    ## Good

    ```python
    from openai import OpenAI

    def tool(room):
        return {"type": "function", "function": {"name": f"book_room_{room}", "description": f"Book room {room}."}}

    client = OpenAI(base_url="http://localhost:8080/v1")
    client.chat.completions.create(model="qwen3-4b-instruct-2507", messages=[], tools=[tool(1)])
    ```
    """
    role, model = facts.role, facts.model
    if not role.offers or role.is_server or role.calls_as_code or not facts.drops_tools:
        return
    if brings_own_tool_format(role.request, model, facts.shared.scope.servers):
        return
    tools = role.tools_span or role.span
    spelt = role.request.model_place if model == role.model else None
    count = len(facts.offers)
    yield Problem(
        f"The chat template of {f'`{model}`' if model else 'its model'} drops the tool list, so `{role.name}` never"
        f" sees its {'tool' if count == 1 else f'{count} tools'}.",
        tools,
        "Use a model that was trained to call tools, or serve this one with a template that renders them.",
        severity=None if facts.served.is_local else Severity.WARNING,
        related=(Note(spelt, "the model is chosen here"),) if spelt else (),
    )
