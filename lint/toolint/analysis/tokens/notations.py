"""The ways in which chat templates write a tool. Each takes OpenAI's `function` object."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

Function = Mapping[str, Any]  # name, description, parameters


def wrapped(function: Function) -> dict[str, Any]:
    return {"type": "function", "function": function}


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


def _xml(function: Function) -> str:
    schema = function["parameters"]
    lines = ["<function>", *_elements({key: function[key] for key in ("name", "description")}), "<parameters>"]
    for name, spec in _properties(schema).items():
        lines += ["<parameter>", *_elements({"name": name, **spec}), "</parameter>"]
    lines += _elements({key: value for key, value in schema.items() if key not in ("type", "properties")})
    return "\n".join([*lines, "</parameters>", "</function>\n"])


def _elements(fields: Mapping[str, Any]) -> list[str]:
    return [f"<{key}>{value if isinstance(value, str) else as_json(value)}</{key}>" for key, value in fields.items()]


def _declaration(function: Function, members: str) -> str:
    comment = f"// {function['description']}\n" if function["description"] else ""
    argument = f"_: {{\n{members}}}" if members else ""
    return f"{comment}type {function['name']} = ({argument}) => any;\n\n"


def _typescript(function: Function) -> str:
    return _declaration(function, _members(function["parameters"], ""))


def _members(schema: Mapping[str, Any], indent: str) -> str:
    lines = []
    for name, spec in _properties(schema).items():
        if spec.get("description"):
            lines.append(f"{indent}// {spec['description']}\n")
        lines.append(f"{indent}{_key(name, schema)}: {_type(spec, indent)},\n")
    return "".join(lines)


def _type(spec: Mapping[str, Any], indent: str) -> str:
    if choices := _list(spec.get("enum")):
        return " | ".join(map(as_json, choices))
    if variants := _list(spec.get("anyOf") or spec.get("oneOf")):
        return " | ".join(_type(_table(variant), indent) for variant in variants)
    kind = spec.get("type")
    if kind == "array":
        return _type(_table(spec.get("items")), indent) + "[]"
    if kind == "object" and (members := _members(spec, indent + "  ")):
        return f"{{\n{members}{indent}}}"
    return _simple_type(kind)


def _harmony(function: Function) -> str:
    """gpt-oss's TypeScript, which shows defaults but no `anyOf` and no nested description."""
    lines = []
    for name, spec in _properties(schema := function["parameters"]).items():
        if spec.get("description"):
            lines.append(f"// {spec['description']}\n")
        default = f", // default: {as_json(spec['default'])}" if "default" in spec else ""
        lines.append(f"{_key(name, schema)}: {_harmony_type(spec)}{default},\n")
    return _declaration(function, "".join(lines))


def _harmony_type(spec: Mapping[str, Any]) -> str:
    kind = spec.get("type")
    if kind == "array":
        item = _harmony_type(_table(spec.get("items")))
        return f"{item}[]" if len(item) <= 50 else "any[]"
    if variants := _list(spec.get("oneOf")):
        return " | ".join(_harmony_type(_table(variant)) for variant in variants)
    if kind == "string" and (choices := _list(spec.get("enum"))):
        return " | ".join(map(as_json, choices))
    if kind == "object" and (properties := _properties(spec)):
        # The template's own indentation leaks into each member.
        members = (f"{_key(name, spec)}: \n{' ' * 16}{_harmony_type(each)}" for name, each in properties.items())
        return "{\n" + ", ".join(members) + "}"
    return _simple_type(kind)


def _simple_type(kind: object) -> str:
    if isinstance(kind, (list, tuple)):
        return " | ".join(map(_simple_type, kind))
    return "number" if kind == "integer" else kind if isinstance(kind, str) else "any"


def _key(name: str, schema: Mapping[str, Any]) -> str:
    return name if name in _list(schema.get("required")) else f"{name}?"


def _properties(schema: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    return {name: _table(spec) for name, spec in _table(schema.get("properties")).items()}


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _list(value: object) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else []


NOTATIONS: dict[str, Callable[[Function], str]] = {
    "JSON lines": lambda function: as_json(wrapped(function)) + "\n",
    "JSON array": lambda function: as_json(wrapped(function)) + ",",
    "indented JSON": lambda function: as_json(wrapped(function), 4) + "\n\n",
    "Python lines": lambda function: f"{wrapped(function)}\n",
    "XML": _xml,
    "TypeScript": _typescript,
    "Harmony": _harmony,
}
