"""JSON Schema from Python annotations, as Pydantic writes it, but with models inlined and without titles."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from toolint.evaluate.core import plain, reshaping
from toolint.evaluate.core.values import MISSING, Class, Dict, Env, Generic, Instance, Seq, Unknown, Value, last_name
from toolint.evaluate.python import aliases, attributes
from toolint.evaluate.python.construction import FIELD
from toolint.model import Text
from toolint.syntax.documents import Unresolved, rendered

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

Json = dict[Any, Any]
MADE_MODEL = "pydantic.create_model"

_SCALARS: dict[str, Json] = {
    **{name: {"type": "string"} for name in ("str", "bytes", "Path", "Decimal", "EmailStr", "AnyUrl", "HttpUrl")},
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "datetime": {"type": "string", "format": "date-time"},
    "date": {"type": "string", "format": "date"},
    "UUID": {"type": "string", "format": "uuid"},
}
_ARRAYS = frozenset({"list", "List", "set", "Set", "frozenset", "Sequence", "Iterable", "tuple", "Tuple", "Collection"})
_OBJECTS = frozenset({"dict", "Dict", "Mapping", "MutableMapping"})
_WRAPPERS = frozenset({"Annotated", "Required", "NotRequired", "ReadOnly", "Final"})
_CONSTRAINTS = {
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusiveMinimum",
    "lt": "exclusiveMaximum",
    "pattern": "pattern",
}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number"}
_MAX_MODEL_DEPTH = 8


class Parameter(NamedTuple):
    """A function's parameter or a model's field."""

    name: str
    annotation: Value  # MISSING when it has none
    default: Value  # MISSING when it has none; may be a `Field(...)`

    @property
    def metadata(self) -> list[Value]:
        """What `Annotated` adds, and a `Field` given as the default."""
        found = [
            part for each in _nested(self.annotation) if last_name(each) == "Annotated" for part in each.parameters[1:]
        ]
        return [*found, self.default] if _is_field(self.default) else found

    @property
    def type_names(self) -> set[str]:
        """The names of its type, of each member of a union, and of the markers in `Annotated`."""
        parts = [self.annotation, *(part for each in _nested(self.annotation) for part in each.parameters)]
        bases = {name for part in parts if isinstance(part, Class) for name in part.foreign_names}
        return bases | {
            part.type_name.rpartition(".")[2] if isinstance(part, Instance) else last_name(part) for part in parts
        }

    def field_setting(self, name: str) -> Value:
        settings = [
            part.attrs[name]
            for part in self.metadata
            if _is_field(part) and isinstance(part, Instance) and name in part.attrs
        ]
        return settings[-1] if settings else MISSING

    @property
    def plain_default(self) -> Value:
        default = self.field_setting("default") if self.default is MISSING or _is_field(self.default) else self.default
        return MISSING if default is Ellipsis else default

    @property
    def is_required(self) -> bool:
        optional = self.field_setting("default_factory") is not MISSING or "NotRequired" in self.type_names
        return self.plain_default is MISSING and not optional


def annotation_value(it: Interpreter, node: ast.expr | None, env: Env) -> Value:
    if node is None:
        return MISSING
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            node = ast.parse(node.value.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return MISSING
        if any(isinstance(part, ast.Call) for part in ast.walk(node)):
            return MISSING  # its strings would have no positions
    value = it.evaluate_in(env, node)
    # A name that is imported only for type checkers still says what the type is.
    head = node.value if isinstance(node, ast.Subscript) else node
    if isinstance(value, Unknown) and isinstance(head, (ast.Name, ast.Attribute)):
        return Generic(it.unknown(head.id if isinstance(head, ast.Name) else head.attr), ())
    return value


def fields_of(it: Interpreter, cls: Class) -> list[Parameter]:
    optional = it.unknown("default") if cls.lookup("__total__") is False else MISSING
    return [
        Parameter(
            name,
            annotation_value(it, field.annotation, field.env),
            optional if field.default is MISSING else field.default,
        )
        for name, field in cls.all_fields().items()
        if not name.startswith("_") and name != "model_config"
    ]


def of_class(it: Interpreter, cls: Class, inside: tuple[Class, ...] = ()) -> Json:
    if cls.members:
        return _enum([plain.to_data(it, member) for member in cls.members.values()])
    if cls in inside or len(inside) > _MAX_MODEL_DEPTH or it.is_spent:
        return {"type": "object"}
    schema = of_parameters(it, fields_of(it, cls), inside=(*inside, cls), model=cls)
    if isinstance(doc := attributes.docstring(it, cls.node, cls.module), Text):
        schema["description"] = rendered(reshaping.dedent(doc, docstring=True).strip())
    if not cls.foreign_names <= {"BaseModel", "TypedDict", "NamedTuple", "object", "ABC", "Generic"}:
        schema["properties"][Unresolved(f"`{cls.name}` has a third-party base", cls.span)] = {}
    elif _rewrites_its_schema(cls):
        schema["properties"][Unresolved(f"`{cls.name}` changes its own schema", cls.span)] = {}
    return schema


def _rewrites_its_schema(cls: Class) -> bool:
    extra = aliases.model_setting(cls, "json_schema_extra")
    adds_fields = "properties" in extra.entries if isinstance(extra, Dict) else extra is not None
    return adds_fields or cls.lookup("__get_pydantic_json_schema__") is not MISSING


def of_parameters(
    it: Interpreter,
    parameters: list[Parameter],
    texts: dict[str, Text] | None = None,
    inside: tuple[Class, ...] = (),
    model: Class | None = None,
) -> Json:
    """An object's schema. `texts` has descriptions that replace those of `Field`, and `model` has the fields."""
    properties: Json = {}
    required = []
    for parameter in parameters:
        if (name := aliases.alias_of(it, parameter.name, parameter.field_setting, model)) is None:
            properties[Unresolved(f"the alias of `{parameter.name}` can't be followed", it.here)] = {}
            continue
        schema = properties[name] = of_type(it, parameter.annotation, inside)
        description = (texts or {}).get(parameter.name, parameter.field_setting("description"))
        if description is not MISSING and description:
            schema["description"] = rendered(it.text(description))
        for setting, keyword in _CONSTRAINTS.items():
            if (limit := parameter.field_setting(setting)) is not MISSING:
                schema[keyword] = plain.to_data(it, limit)
        if parameter.is_required:
            required.append(name)
        elif not isinstance(default := plain.to_data(it, parameter.plain_default), Unresolved):
            schema["default"] = default
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def of_type(it: Interpreter, annotation: Value, inside: tuple[Class, ...] = ()) -> Json:
    it.steps += 1
    if annotation is None:
        return {"type": "null"}
    if isinstance(annotation, Class):
        return of_class(it, annotation, inside)
    if isinstance(annotation, Instance) and annotation.type_name == MADE_MODEL:
        return _of_made_model(it, annotation, inside)
    name = last_name(annotation)
    parameters = annotation.parameters if isinstance(annotation, Generic) and not it.is_spent else ()
    if name in _WRAPPERS and parameters:
        return of_type(it, parameters[0], inside)
    if name in ("Union", "Optional") and parameters:
        members = [of_type(it, member, inside) for member in (*parameters, *([None] if name == "Optional" else []))]
        return {"anyOf": [part for member in members for part in member.get("anyOf", [member])]}
    if name == "Literal":
        return _enum([plain.to_data(it, value) for value in parameters])
    if name in _ARRAYS:
        return {"type": "array", "items": of_type(it, parameters[0], inside) if parameters else {}}
    if name in _OBJECTS:
        return {
            "type": "object",
            "additionalProperties": (len(parameters) == 2 and of_type(it, parameters[1], inside)) or True,
        }
    return dict(_SCALARS.get(name, {}))


def _of_made_model(it: Interpreter, made: Instance, inside: tuple[Class, ...]) -> Json:
    """Pydantic's `create_model` takes each field as a keyword: its type, or a pair of its type and its default."""
    if it.is_spent:
        return {"type": "object"}
    base = it.settle(made.attrs.get("__base__"))
    fields = fields_of(it, base) if isinstance(base, Class) else []
    for name, given in made.attrs.items():
        parts = [item.value for item in given.items] if isinstance(given, Seq) else [given]
        if not name.startswith("_") and parts:
            fields.append(Parameter(name, parts[0], parts[1] if parts[1:] else MISSING))
    schema = of_parameters(it, fields, inside=inside)
    if made.open or not (base is None or isinstance(base, Class) or last_name(base) == "BaseModel"):
        schema["properties"][Unresolved("it is made at run time", made.span)] = {}
    return schema


def _enum(values: list[Any]) -> Json:
    if any(isinstance(value, (Unresolved, list, dict)) for value in values):
        return {}
    types = {"string" if isinstance(value, str) else _JSON_TYPES.get(type(value)) for value in values}
    return {"enum": values} | ({"type": types.pop()} if len(types) == 1 and None not in types else {})


def _is_field(value: Value) -> bool:
    return isinstance(value, Instance) and value.model is FIELD


def _nested(annotation: Value) -> Iterator[Generic]:
    if isinstance(annotation, Generic) and last_name(annotation) in (*_WRAPPERS, "Union", "Optional"):
        yield annotation
        for part in annotation.parameters:
            yield from _nested(part)
