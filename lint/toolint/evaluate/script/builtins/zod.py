"""zod's schemas, and the JSON Schema that each becomes. Checked against zod 3.25 and 4.6."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Literal, Self

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, Choice, Dict, Function, Item, Seq, Unknown, Value
from toolint.evaluate.script import properties
from toolint.evaluate.script.builtins.collections import column
from toolint.evaluate.script.builtins.typebox import object_schema, type_of
from toolint.evaluate.script.values import Native, is_nullish
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.project.files import parent

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library("zod")
CONVERTERS = Library("zod-to-json-schema")
# Which fields are required. `input`: not those with a default. `output`: those too, in zod 4. `strict`: all.
Mode = Literal["input", "output", "strict"]

_MAX_DEPTH = 12
_STRINGS = ("base64", "cuid", "cuid2", "date", "datetime", "duration", "email", "ipv4", "ipv6", "jwt", "nanoid",
            "string", "time", "ulid", "url", "uuid")  # fmt: skip
_BOUNDS = {"string": ("minLength", "maxLength"), "array": ("minItems", "maxItems")}
_SIGNS = {
    "positive": "exclusiveMinimum",
    "negative": "exclusiveMaximum",
    "nonnegative": "minimum",
    "nonpositive": "maximum",
}
_COMPARISONS = {"gt": "exclusiveMinimum", "lt": "exclusiveMaximum", "gte": "minimum", "lte": "maximum"}
_UNMODELLED = ("_def", "_zod", "def", "element", "enum", "keyof", "options", "type", "unwrap", "~standard")


class Schema(Native):
    """It never changes: each of its methods gives a new one."""

    name = "schema"
    is_optional = False
    is_nullable = False
    is_refined = False
    is_transformed = False
    major: int | None = None  # of an object, if the import says which zod it is from
    default: Value = MISSING
    is_open: bool | None = None  # of an object: whether it takes further properties, if the code says so

    def __init__(self, kind: str, inner: Value = None, **keywords: Value) -> None:
        super().__init__()
        self.kind = kind  # a JSON type, or `any`, `union`, `intersection` or `record`
        self.inner = inner  # an object's shape, an array's or a record's item, a union's members
        self.keywords = keywords
        self.class_names = ("ZodType", "ZodSchema", f"Zod{kind.title()}")

    def changed(self, **changes: object) -> Self:
        made = copy(self)
        vars(made).update(changes, variables=[])
        return made

    def with_keywords(self, **keywords: Value) -> Self:
        return self.changed(keywords=self.keywords | keywords)

    def member(self, it: ScriptInterpreter, name: str) -> Value:
        if name == "shape":
            return self.inner if self.kind == "object" else None
        if name == "description":
            return self.keywords.get(name)
        if name in _UNMODELLED:
            return it.unknown(name, f"we don't evaluate `{name}` of a schema")
        if name == "then":
            return MISSING
        # Any other method adds a check, which changes neither the fields nor the texts.
        method = _METHODS.get(name, lambda _, schema, __: schema)
        return Builtin(name, lambda it, args: method(it, self, args))

    def as_json(self, it: ScriptInterpreter) -> Value:
        return to_json(it, self, "input")


def to_json(it: ScriptInterpreter, value: Value, mode: Mode, depth: int = 0) -> Value:
    """For a schema, or for a table of them, which stands for an object. Other values are JSON Schemas already."""
    it.steps += 1
    if not isinstance(value, Schema):
        if isinstance(value, Choice):
            return it.each(value, lambda option: to_json(it, option, mode, depth))
        return to_json(it, Schema("object", value), mode) if depth == 0 and is_shape(it, value) else value
    if depth > _MAX_DEPTH or it.is_spent:
        return it.unknown("schema", "it is too large to evaluate", Kind.UNCLEAR)
    inner = partial(to_json, it, mode=mode, depth=depth + 1)
    if value.kind == "object":
        made = _object_json(it, value, mode, inner)
    elif value.kind in ("intersection", "union"):
        members = containers.collect(it, (item._replace(value=inner(item.value)) for item in it.items(value.inner)))
        made = it.record(**{"anyOf" if value.kind == "union" else "allOf": members})
    elif value.kind == "array":
        made = it.record(type=Text.plain("array"), items=inner(value.inner))
    elif value.kind == "record":
        made = it.record(type=Text.plain("object"), additionalProperties=inner(value.inner))
    else:
        made = it.record() if value.kind == "any" else it.record(type=Text.plain(value.kind))
    outer = dict(value.keywords)
    if value.is_nullable or (mode == "strict" and value.is_optional):
        made.entries |= it.record(**{key: each for key, each in outer.items() if key != "description"}).entries
        made = it.record(anyOf=it.seq([made, it.record(type=Text.plain("null"))]))
        outer = {key: each for key, each in outer.items() if key == "description"}
    if value.default is not MISSING and not isinstance(value.default, Function):
        outer["default"] = value.default
    made.entries |= it.record(**outer).entries
    return made


def is_shape(it: ScriptInterpreter, value: Value) -> bool:
    """Whether it is a table of schemas, and no JSON Schema."""
    if not isinstance(value, Dict):
        return False
    held = [option for entry in value.entries.values() for _, option in it.options(entry.value)]
    return any(isinstance(each, Schema) for each in held) or all(isinstance(each, Unknown) for each in held)


def _object_json(it: ScriptInterpreter, schema: Schema, mode: Mode, inner: Callable[[Value], Value]) -> Dict:
    fields, rest = properties.properties_of(it, schema.inner)
    fields = [each for each in fields if not is_nullish(each.value)]
    is_old = is_zod_3(it, schema)
    required = [Item(each.when, each.key) for each in fields if _is_required(it, each.value, mode, is_old=is_old)]
    made = object_schema(it, [each._replace(value=inner(each.value)) for each in fields], required, rest)
    is_closed = mode == "strict" or schema.is_open is False or (schema.is_open is None and (mode == "output" or is_old))
    if is_closed or schema.is_open:
        containers.store(it, made, Text.plain("additionalProperties"), not is_closed)
    return made


def _is_required(it: ScriptInterpreter, field: Value, mode: Mode, *, is_old: bool) -> bool:
    def is_so(one: Value) -> bool:
        if not isinstance(one, Schema):
            return False
        if one.default is not MISSING:
            return mode == "output" and not is_old and not one.is_optional
        return not one.is_optional and not (one.kind == "any" and is_old)

    return mode == "strict" or all(is_so(option) for _, option in it.options(field))


def is_zod_3(it: ScriptInterpreter, schema: Schema) -> bool:
    version = (schema.major,) if schema.major else it.index.packages.version(parent(it.env.module.file), "zod")
    return version is not None and version[0] == 3


def _maker(*names: str) -> Callable[[Callable[[ScriptInterpreter, Args], Value]], None]:
    def register(make: Callable[[ScriptInterpreter, Args], Value]) -> None:
        LIBRARY.function(*names)(lambda it, args: _described(it, make(it, args), args))

    return register


def _described(it: ScriptInterpreter, made: Value, args: Args) -> Value:
    """zod 3 takes a description among the options that come last."""
    options = args.positional[-1] if args.positional else None
    entry = options.entries.get("description") if isinstance(options, Dict) else None
    text = entry.value if entry else None
    return made.with_keywords(description=text) if isinstance(text, Text) and isinstance(made, Schema) else made


def _choices(it: ScriptInterpreter, args: Args) -> Value:
    given = args.get(0)
    values = containers.collect(it, it.items(given)) if isinstance(given, Seq) else column(it, given, 1)
    is_text = all(isinstance(item.value, (Text, Unknown)) for item in values.items)
    return Schema("string" if is_text else "any", enum=values)


def _literal(it: ScriptInterpreter, args: Args) -> Value:
    kind = type_of(args.get(0)).get("type")
    return Schema(kind.flat, const=args.get(0)) if isinstance(kind, Text) else Schema("any")


def _union(it: ScriptInterpreter, members: Value) -> Schema:
    is_optional = any(isinstance(item.value, Schema) and item.value.is_optional for item in it.items(members))
    return Schema("union", members).changed(is_optional=is_optional)


def _object(major: int | None, it: ScriptInterpreter, args: Args) -> Value:
    return Schema("object", args.get(0) or it.record()).changed(major=major)


_maker(*_STRINGS)(lambda *_: Schema("string"))
_maker("number")(lambda *_: Schema("number"))
_maker("int", "int32", "bigint")(lambda *_: Schema("integer"))
_maker("boolean", "stringbool")(lambda *_: Schema("boolean"))
_maker("null")(lambda *_: Schema("null"))
_maker("any", "custom", "instanceof", "json", "lazy", "never", "unknown")(lambda *_: Schema("any"))
_maker("undefined", "void")(lambda *_: Schema("any").changed(is_optional=True))
_maker("enum", "nativeEnum")(_choices)
_maker("literal")(_literal)
_maker("array", "set")(lambda _, args: Schema("array", args.get(0)))
_maker("tuple")(lambda *_: Schema("array", Schema("any")))
_maker("record")(lambda _, args: Schema("record", args.get(1) if isinstance(args.get(1), Schema) else args.get(0)))
_maker("union")(lambda it, args: _union(it, args.get(0)))
_maker("discriminatedUnion")(lambda it, args: _union(it, args.get(1)))
LIBRARY.function("object")(partial(_object, None))
for _major in (3, 4):
    LIBRARY.function(f"v{_major}.object", f"v{_major}.z.object")(partial(_object, _major))
LIBRARY.function("strictObject")(lambda _, args: Schema("object", args.get(0)).changed(is_open=False))
LIBRARY.function("looseObject")(lambda _, args: Schema("object", args.get(0)).changed(is_open=True))
LIBRARY.function("preprocess")(lambda it, args: it.call_method(args.get(1), "transform"))
LIBRARY.function("intersection")(lambda it, args: it.call_method(args.get(0), "and", args.get(1)))
for _name in ("nullable", "nullish", "optional"):
    LIBRARY.function(_name)(partial(lambda name, it, args: it.call_method(args.get(0), name), _name))


@LIBRARY.function("toJSONSchema")
def _to_json_schema(it: ScriptInterpreter, args: Args) -> Value:
    return to_json(it, args.get(0), "input" if it.string(it.attribute(args.get(1), "io")) == "input" else "output")


@CONVERTERS.function("zodToJsonSchema", "default")
def _zod_to_json_schema(it: ScriptInterpreter, args: Args) -> Value:
    return to_json(it, args.get(0), "input")


def _bound(side: int, it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    return _limited(_BOUNDS.get(schema.kind, ("minimum", "maximum"))[side], it, schema, args)


def _limited(keyword: str, it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    limit = args.get(0, default=0)
    return schema.with_keywords(**{keyword: limit}) if isinstance(limit, (int, float)) else schema


def _with_shape(it: ScriptInterpreter, schema: Schema, *sources: Value) -> Schema:
    shape = it.new(Dict())
    for source in sources:
        properties.assign(it, shape, source)
    return Schema("object", shape).changed(is_open=schema.is_open, major=schema.major)


def _masked(it: ScriptInterpreter, schema: Schema, args: Args, *, keeps: bool) -> Value:
    made = _with_shape(it, schema, schema.inner)
    assert isinstance(made.inner, Dict)
    for key, entry in list(made.inner.entries.items()):
        with it.filtering():
            named = it.truth(it.attribute(args.get(0), str(key)))
        made.inner.entries[key] = entry._replace(when=entry.when & (named if keeps else ~named))
        if made.inner.entries[key].when is FALSE:
            del made.inner.entries[key]
    return made


def _all_optional(it: ScriptInterpreter, schema: Schema, args: Args, *, is_optional: bool) -> Value:
    made = _with_shape(it, schema, schema.inner)
    assert isinstance(made.inner, Dict)
    for key, entry in made.inner.entries.items():
        is_meant = args.get(0) is None or it.truth(it.attribute(args.get(0), str(key))) is TRUE
        if is_meant and isinstance(entry.value, Schema):
            made.inner.entries[key] = entry._replace(value=entry.value.changed(is_optional=is_optional))
    return made


def _with_key(it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    added = it.new(Dict())
    containers.store(it, added, args.get(0), args.get(1))
    return _with_shape(it, schema, schema.inner, added)


def _both(it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    other = args.get(0)
    if schema.kind == "object" and isinstance(other, Schema) and other.kind == "object":
        return _with_shape(it, schema, schema.inner, other.inner)
    return Schema("intersection", it.seq([schema, other]))


def _meta(it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    given = {name: it.attribute(args.get(0), name) for name in ("description", "title")}
    return schema.with_keywords(**{name: text for name, text in given.items() if isinstance(text, Text)})


def _parse(it: ScriptInterpreter, schema: Value, given: Value) -> Value:
    """What passes the check comes out as it went in, with its defaults."""
    if not isinstance(schema, Schema):
        return given
    if schema.is_transformed:
        return it.unknown_in(given) or it.unknown("parsed", "a schema transforms it")
    if schema.default is not MISSING and not isinstance(schema.default, Function):
        given = it.branch(it.logic.equal(given, None), lambda: schema.default, lambda: it.settle(given))
    if schema.kind != "object" or not isinstance(given, (Dict, Native)) or it.is_spent:
        return given
    made, (fields, rest) = it.new(Dict()), properties.properties_of(it, schema.inner)
    if isinstance(given, Dict):
        properties.assign(it, made, given)
    made.open = made.open or rest
    for entry in fields:
        if (value := _parse(it, entry.value, it.attribute(given, it.text(entry.key).flat))) is not None:
            containers.store(it, made, entry.key, value, entry.when)
    return made


def _safe_parse(it: ScriptInterpreter, schema: Schema, args: Args) -> Value:
    given = it.unknown_in(args.get(0))
    passes = boolean(it.truth(given.derived(" is valid"))) if given else True
    error = given.derived("'s error") if given else None
    return it.record(success=passes, data=_parse(it, schema, args.get(0)), error=error)


_Method = Callable[["ScriptInterpreter", Schema, Args], Value]
_METHODS: dict[str, _Method] = {
    **{name: partial(_limited, keyword) for name, keyword in (_SIGNS | _COMPARISONS).items()},
    **dict.fromkeys(("default", "prefault"), lambda _, one, args: one.changed(default=args.get(0), is_optional=False)),
    **dict.fromkeys(
        ("augment", "extend", "safeExtend"), lambda it, one, args: _with_shape(it, one, one.inner, args.get(0))
    ),
    **dict.fromkeys(("catchall", "loose", "passthrough"), lambda _, one, __: one.changed(is_open=True)),
    **dict.fromkeys(("parse", "parseAsync"), lambda it, one, args: _parse(it, one, args.get(0))),
    **dict.fromkeys(("pipe", "transform"), lambda _, one, __: one.changed(is_transformed=True)),
    **dict.fromkeys(("safeParse", "safeParseAsync"), _safe_parse),
    **dict.fromkeys(("refine", "superRefine"), lambda _, one, __: one.changed(is_refined=True)),
    "and": _both,
    "array": lambda _, one, __: Schema("array", one),
    "catch": lambda it, one, _: one.changed(is_optional=one.is_optional or is_zod_3(it, one)),
    "describe": lambda it, one, args: one if is_nullish(args.get(0)) else one.with_keywords(description=args.get(0)),
    "int": lambda _, one, __: one.changed(kind="integer"),
    "isOptional": lambda _, one, __: one.is_optional or one.default is not MISSING,
    "max": partial(_bound, 1),
    "merge": lambda it, one, args: _with_shape(it, one, one.inner, it.attribute(args.get(0), "shape")),
    "meta": _meta,
    "min": partial(_bound, 0),
    "nullable": lambda _, one, __: one.changed(is_nullable=True),
    "nullish": lambda _, one, __: one.changed(is_nullable=True, is_optional=True),
    "omit": partial(_masked, keeps=False),
    "optional": lambda _, one, __: one.changed(is_optional=True),
    "or": lambda it, one, args: _union(it, it.seq([one, args.get(0)])),
    "partial": partial(_all_optional, is_optional=True),
    "pick": partial(_masked, keeps=True),
    "required": partial(_all_optional, is_optional=False),
    "setKey": _with_key,
    "strict": lambda _, one, __: one.changed(is_open=False),
    "toJSONSchema": lambda it, one, args: _to_json_schema(it, args.after(one)),
}
