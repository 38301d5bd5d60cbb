"""Damages a TypeScript or JavaScript file so that it still parses, for `fuzz.py`."""

# ruff: noqa: SIM905

from random import Random

from tree_sitter import Node

from toolint.syntax.script.parsing import parse

# `_` stands for the expression that is replaced.
_EXPRESSIONS = (
    *"unknown unknown() null undefined NaN 0 -1 1.5 1e999 9e15 true '' 'x' [] [[]] [null] ({}) this".split(),
    *"/(/ /(a*)*b/g".split(),
    *(
        "(() => _)",
        "(class {})",
        "new Map()",
        "new Set(_)",
        "new Map(_)",
        "new (_)(_)",
        "process.env.X",
        "`${_}\\u{110000}`",
    ),
    *(
        "(unknown ? _ : null)",
        "(process.env.X && _)",
        "(_ ?? _)",
        "[..._]",
        "({ ..._ })",
        "({ [_]: _ })",
        "_(..._)",
        "_`a${_}`",
    ),
    *("_[0]", "_[-1]", "_[_]", "_?.name", "_.length", "(_ + _)", "(_ % 0)", "(_ ** _)", "(_ < _)", "(_ in _)", "(-_)"),
    *("(_ instanceof _)", "(typeof _)", "(await import(_))", "((x) => (x.x = x))(_)", "((x) => (x[0] = x))([_])"),
)
_FUNCTIONS = (
    *"String Number Boolean parseInt structuredClone require RegExp Array.from Promise.all Math.max Math.round".split(),
    *(f"Object.{name}" for name in "assign create entries fromEntries keys values hasOwn".split()),
    *"JSON.parse JSON.stringify require('fs').readFileSync require('fs').readdirSync require('path').join".split(),
    *(f"require('zod').{name}" for name in "object array enum union literal record toJSONSchema preprocess".split()),
    *(f"require('typebox').{name}" for name in "Object Array Optional Pick Partial Composite Enum".split()),
    *(f"_.{name}" for name in (
        "map filter flat flatMap reduce join slice splice sort at push pop concat indexOf find includes split replace "
        "replaceAll match repeat padStart substring charAt get set has add delete call apply bind then describe "
        "extend omit merge default parse optional"
    ).split()),
)  # fmt: skip
_STATEMENTS = ("_declaration", "_statement")


def by_script_nodes(random: Random, data: bytes, donor: bytes) -> bytes:
    if random.random() < 0.1:
        return data + "".join(_trial(random) for _ in range(60)).encode()
    is_statement = random.random() < 0.2
    old = random.choice(_nodes(data, is_statement))
    if is_statement or random.random() < 0.25:
        new = random.choice(_nodes(random.choice((data, donor)), is_statement)).text or b""
    else:
        new = _expression(random, (old.text or b"").decode()).encode()
    return data[: old.start_byte] + new + data[old.end_byte :]


def _nodes(data: bytes, is_statement: bool) -> list[Node]:
    """Its statements, or else the expressions that give a value to a variable, a property or a call."""
    found, pending = [], [parse(data)]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if is_statement:
            found += [node] if node.type.endswith(_STATEMENTS) else []
        elif node.type in ("arguments", "array", "return_statement"):
            found += node.named_children
        elif (value := node.child_by_field_name("value")) is not None:
            found.append(value)
    return found


def _expression(random: Random, old: str) -> str:
    if random.random() < 0.5:
        return random.choice(_EXPRESSIONS).replace("_", f"({old})")
    given = ", ".join(random.choice(("_", *_EXPRESSIONS)) for _ in range(random.randint(0, 3)))
    return f"{random.choice(_FUNCTIONS)}({given})".replace("_", f"({old})")


def _trial(random: Random) -> str:
    """A statement of random calls. Many fit in one case, since none can stop the next."""
    source = random.choice(("'a b'", "[1, 'x']", "{ a: 1 }", "require('zod').object({})", "new Map([['a', 1]])"))
    for _ in range(random.randint(1, 3)):
        source = _expression(random, source)
    return f"\ntry {{ String({source}); }} catch {{}}\n"
