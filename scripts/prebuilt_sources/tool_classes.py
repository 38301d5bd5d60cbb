"""LangChain's and CrewAI's tools, which are classes with a `name` field, and LangChain's toolkits and loaders."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import Any

from prebuilt_sources.package import (
    Def,
    Entries,
    Entry,
    Found,
    argument,
    calls,
    definitions,
    fields,
    find,
    last_name,
    public,
    signature,
    string,
)

_HIDDEN = ("run_manager", "callbacks", "config")
_LOADERS = ("_BASE_TOOLS", "DANGEROUS_TOOLS", "_LLM_TOOLS", "_EXTRA_LLM_TOOLS", "_EXTRA_OPTIONAL_TOOLS")


def _own_source(cls: Found) -> str:
    package = cls.module.partition(".")[0] + "."
    return "\n".join(ast.unparse(base.node) for base in cls.lineage() if base.module.startswith(package))


def _tool(cls: Found | None) -> list[Any] | None:
    """None also for a class that works its name out when it is built."""
    if not cls or not cls.descends_from("BaseTool") or not (field := cls.member("name")) or not field.string():
        return None
    if re.search(r"self\.name = |__init__\((?:.*, )?name=|\['name'\] = ", _own_source(cls)):
        return None
    schema, run = cls.member("args_schema"), cls.member("_run")
    if schema and (model := schema.resolve(schema.node)) and isinstance(model.node, ast.ClassDef):
        return [field.string(), fields(model)]
    return [field.string(), signature(run.node, _HIDDEN) if run and isinstance(run.node, Def) else None]


def _entry(cls: Found) -> Entry | None:
    tool = _tool(cls)
    return tool and {"tools": [tool], "renames": True, "narrows": "self.args_schema = " in _own_source(cls)}


def read_crewai(site: Path) -> Entries:
    for name, cls in public(site, "crewai_tools.tools", "crewai_tools.aws"):
        entry = _entry(cls)
        yield f"{name}()", entry | {"key": _late_key(cls)} if entry else {}


def _late_key(cls: Found) -> list[str] | None:
    """The one variable that a CrewAI tool declares as required, if nothing looks for it while the tool is built."""
    declared = cls.member("env_vars")
    required = [
        string(argument(call, None, "name"))
        for call in (calls(declared.node) if declared else ())
        if last_name(call) == "EnvVar" and getattr(argument(call, None, "required"), "value", True)
    ]
    early = [
        ast.unparse(node)
        for base in cls.lineage()
        if base.module.startswith("crewai_tools.")
        for name, node in definitions(base.node).items()
        if name in ("__init__", "model_post_init") or getattr(node, "decorator_list", None)
    ]
    if len(required) != 1 or any(re.search(r"(?i)key|token|environ|getenv", source) for source in early):
        return None
    return [required[0], "api_key"] if _own_source(cls).count(f"'{required[0]}'") > 1 else None


def read_langchain(site: Path, package: str) -> Entries:
    for name, cls in public(site, package):
        if entry := _entry(cls) or _toolkit(cls):
            yield f"{name}()", entry


def _toolkit(cls: Found) -> Entry | None:
    """Only one whose `get_tools` always builds the same listed classes."""
    method = cls.member("get_tools") if cls.descends_from("BaseToolkit") else None
    if method is None:
        return None
    if classes := "selected_tools" in ast.unparse(method.node) and find(cls.site, cls.module, "_FILE_TOOLS"):
        return {"tools": [_tool(cls.resolve(each)) for each in classes.node.elts], "selects": "selected_tools"}
    nodes = [node for statement in method.node.body for node in ast.walk(statement)]
    names = sorted((node for node in nodes if isinstance(node, ast.Name)), key=lambda n: (n.lineno, n.col_offset))
    tools = [tool for name in names if (tool := _tool(method.resolve(name)))]
    built = [node for node in nodes if isinstance(node, ast.Call)]
    if (
        any(isinstance(node, ast.If | ast.IfExp) for node in nodes)
        or any(isinstance(node, ast.Attribute) and node.attr in ("tools", "get_tools") for node in nodes)
        or any(argument(call, None, "name") for call in built)
        or any(last_name(call)[:1].isupper() and not _tool(method.resolve(call.func)) for call in built)
    ):
        return None
    return {"tools": tools} if tools else None


def read_community(site: Path) -> Entries:
    yield from read_langchain(site, "langchain_community.tools")
    yield from read_langchain(site, "langchain_community.agent_toolkits")
    menu = {}
    for table in _LOADERS:
        loaders = find(site, "langchain_community.agent_toolkits.load_tools", table)
        for key, value in zip(loaders.node.keys, loaders.node.values, strict=True):
            if tool := _loaded(loaders.resolve(value.elts[0] if isinstance(value, ast.Tuple) else value)):
                menu[string(key)] = [tool]
    menu["requests_all"] = [tool for key, tools in menu.items() if key.startswith("requests_") for tool in tools]
    yield "load_tools()", {"takes": "tool_names", "menu": menu}


def _loaded(loader: Found) -> list[Any] | None:
    made = loader.node.body[-1].value
    if not isinstance(made, ast.Call):
        return None
    if last_name(made) == "Tool":
        name = string(argument(made, 0, "name"))
        return [name, "__arg1*"] if name else None
    tool = _tool(loader.resolve(made.func))
    return tool and [string(argument(made, None, "name")) or tool[0], tool[1]]
