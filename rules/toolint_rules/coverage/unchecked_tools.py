from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from toolint.analysis.coverage import coverage_of
from toolint.analysis.facts import ScopeFacts
from toolint.model import Problem, Role, RoleKind, Severity, Tool, rough_span
from toolint.rule import scope_rule
from toolint.wording import counted

_FEWEST_TOOLS = 3
_SPEAKS_OF_TOOLS = r"(?i)tool|function.?(?:call|name)|\baction\W{0,2}[:：]|工具|ツール|herramienta|công cụ"


@scope_rule("unchecked-tools", Severity.WARNING)
def unchecked_tools(facts: ScopeFacts) -> Iterator[Problem]:
    """Most of a project's tools belong to no role, while the tools of some model call are unknown.

    ## Why it matters

    The agent that has those tools was not seen, so a prompt that names a missing one can't be an error. Without this
    warning the run would look like a clean result. It is given once for each project.

    Name the agent's prompt and the files of its tools in a `[[role]]`.

    It is also given where tools are defined in a language that toolint doesn't read. Run that program under
    `toolint record`, or such an MCP server under `toolint snapshot --name`.

    ## Bad

    ```python
    from openai import OpenAI
    from kit import schemas, tool

    @tool
    def find_order(number: str):
        "Look up one order."

    @tool
    def track_parcel(code: str):
        "Give the scans of one parcel."

    @tool
    def issue_refund(number: str):
        "Pay an order back."

    OpenAI().chat.completions.create(model="gpt-4.1", messages=[], tools=schemas())
    ```

    ```python kit.py
    import pickle

    def tool(function):
        return function

    def schemas():
        return pickle.load(open("build/schemas.pickle", "rb"))
    ```

    ## Good

    ```toml
    [[role]]
    name = "agent"
    tools = ["agent.py"]
    ```
    """
    roles = [role for role in facts.scope.roles if role.host is None and role.kind in (RoleKind.AGENT, RoleKind.SERVER)]
    held, unheld = coverage_of(facts.scope.roles, facts.scope.tools)
    if facts.config.tool_files:
        return
    if len(unheld) >= max(len(held) + 1, _FEWEST_TOOLS) and any(_may_have(role, unheld) for role in roles):
        first = min(unheld, key=lambda tool: rough_span(tool.place))
        yield Problem(
            f"{len(unheld):,} of the project's {counted(len(held) + len(unheld), 'tool')}, such as `{first.name}`,"
            " belong to no role, so no prompt was held against them.",
            first.place,
            "Add a `[[role]]` with the agent's `prompts`, and with `tools` naming the files that define them."
            " `toolint init` writes a start.",
        )
    elif unread := facts.scope.unread_code:
        yield Problem(
            f"Tools are defined in a language that toolint doesn't read, in {counted(len(unread), 'file')},"
            " so no prompt was held against them.",
            unread[0],
            "Run the program once with `toolint record -- COMMAND`, or an MCP server with"
            " `toolint snapshot --name NAME -- COMMAND`, and commit what that saves.",
        )


def _may_have(role: Role, tools: Sequence[Tool]) -> bool:
    if role.writes_its_calls:  # to ask for JSON is no sign of tools, unless the prompt speaks of them
        texts = [prompt.text for prompt in role.prompts]
        is_named = any(tool.name in text.flat for tool in tools for text in texts)
        return is_named or any(re.search(_SPEAKS_OF_TOOLS, text.shown()) for text in texts)
    # An outside source beside known tools explains a Gap, and leaves no room for the project's own.
    return any(gap.hides_tools and (gap.kind == "blind" or not role.offers) for gap in role.gaps)
