"""The prebuilt tools of Strands, smolagents and Pydantic AI."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

from prebuilt_sources.package import (
    Def,
    Entries,
    argument,
    calls,
    definitions,
    last_name,
    public,
    signature,
    string,
)


def _items(node: ast.AST | None) -> dict[str | None, ast.expr]:
    return dict(zip(map(string, node.keys), node.values, strict=True)) if isinstance(node, ast.Dict) else {}


def _strands_tool(node: ast.AST) -> list[Any] | None:
    for decorator in node.decorator_list if isinstance(node, Def) else ():
        if last_name(decorator) == "tool":
            name = string(argument(decorator, None, "name")) if isinstance(decorator, ast.Call) else None
            return [name or node.name, signature(node, ("agent", "tool_context"))]
    return None


def read_strands(site: Path) -> Entries:
    modules: dict[str, list[Any]] = {}
    for name, found in public(site, "strands_tools"):
        stem = found.module.rpartition(".")[2]
        if name == "TOOL_SPEC" and (spec := _items(found.node)):
            schema = _items(_items(spec["inputSchema"]).get("json"))
            required = [string(each) for each in getattr(schema.get("required"), "elts", ())]
            parameters = " ".join(key + "*" * (key in required) for key in _items(schema.get("properties")))
            modules[stem] = [[string(spec["name"]), parameters if schema else None]]
        elif tool := _strands_tool(found.node):
            modules.setdefault(stem, []).append(tool)
            yield f"{stem}.{name}", {"tools": [tool]}
        elif isinstance(found.node, ast.ClassDef):
            members = {key: node for cls in reversed(found.lineage()) for key, node in definitions(cls.node).items()}
            for key, node in members.items():
                if tool := _strands_tool(node):
                    yield f"{name}().{key}", {"tools": [tool]}
    for stem, tools in modules.items():
        yield stem, {"tools": tools}


def read_smolagents(site: Path) -> Entries:
    for name, cls in public(site, "smolagents.default_tools"):
        if cls.descends_from("Tool") and (field := cls.member("name")) and (inputs := cls.member("inputs")):
            parameters = [key + "*" * ("nullable" not in _items(spec)) for key, spec in _items(inputs.node).items()]
            yield f"{name}()", {"tools": [[field.string(), " ".join(parameters)]]}


def read_pydantic_ai(site: Path) -> Entries:
    for name, factory in public(site, "pydantic_ai.common_tools"):
        made = getattr(factory.node.body[-1], "value", None) if isinstance(factory.node, Def) else None
        if isinstance(made, ast.Call) and last_name(made) == "Tool" and (spelt := string(argument(made, None, "name"))):
            classes = [factory.resolve(call.func) for call in calls(factory.node) if last_name(call).endswith("Tool")]
            runs = [run for cls in classes if cls and (run := cls.member("__call__"))]
            parameters = signature(runs[0].node, ("ctx",)) if runs else None
            yield (
                f"{name}()",
                {"tools": [[spelt, parameters]], "fixes": "partial" in map(last_name, calls(factory.node))},
            )
