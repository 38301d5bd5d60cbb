"""Ways to damage one file of a sample project, for `fuzz.py`. Each may borrow from a donor file of the same kind."""

# ruff: noqa: SIM905

import ast
import copy
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import yaml
from script_mutations import by_script_nodes

_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_SCRAPS = (
    *"\0\r\n\t\f\x1b\x85\u2028\ufeff\"'`\\{}[]()<>:,*#%$|&!-İß查😀",
    *r"""\ud800 \N{ \x00 {{ }} {% %} {# ${ --- ``` ''' %s {0} {0[ {a.b} {:>{}} ../ ** &a *a <<: !!set 1e999""".split(),
    *("{% if x %}", "{% endif %}", "{% for x in x %}", "{% include x %}", "|join", "# toolint: ignore[", "9" * 5000),
)
_VALUES: tuple[Any, ...] = (
    *(None, True, False, 0, -1, 1.5, 10**30, float("inf"), float("nan")),
    *("", " ", "x", "*", "(", "[", "..", "/", "a\0b", "a\nb", "\ud800", "查询", "${", "{x}", "{{ x", "http://["),
    *([], [[]], [None], [1], [""], [{}], ["x", "x"], {}, {"x": None}, {"": {}}, {1: 2}, {None: []}, {"$ref": "#"}),
)
_EXPRESSIONS = (
    *("unknown", "unknown()", "...", "b'x'", "1j", "1e999", "()", "{1}", "[*_]", "{**unknown}", "str", "lambda: _"),
    *("_ if unknown else None", "_ if unknown else 1", "_ or []", "[_]", "(_, _)", "{_: _}", "{_}", "_()", "_(_)"),
    *(
        "_[0]",
        "_[_]",
        "_[::0]",
        "_[-9:]",
        "-_",
        "_ + _",
        "_ * -1",
        "_ % _",
        "_ | _",
        "_ / 0",
        "'{!r:>{}}'.format(_, _)",
        "_ < _",
        "_ in _",
    ),
    *("f'{unknown!r:>{1}}'", "[x for x in _]", "{k: v for k, v in _}", "_.name", "_.__doc__", "_.__class__"),
)
_FUNCTIONS = (
    *"str int float list dict set tuple len sorted sum min max zip map filter range enumerate getattr".split(),
    *"isinstance type open next round repr vars super reversed _.format _.join _.split _.replace _.get _.pop".split(),
    *"_.update _.insert _.index _.strip _.sort _.extend _.setdefault _.startswith _.center _.encode".split(),
    *(f"__import__('{module}').{name}" for module, names in {
        "json": "dumps loads",
        "re": "sub compile split findall",
        "os": "getenv listdir path.join path.dirname environ.get",
        "pathlib": "Path",
        "textwrap": "dedent indent",
        "functools": "partial reduce",
        "string": "Template",
        "jinja2": "Template",
        "yaml": "safe_load dump",
        "copy": "deepcopy",
    }.items() for name in names.split()),
)  # fmt: skip

Mutation = Callable[[Random, bytes, bytes], bytes]


def mutated(random: Random, suffix: str, data: bytes, donor: bytes, *, well_formed: bool) -> bytes:
    if well_formed and suffix in _BY_STRUCTURE:
        try:
            with warnings.catch_warnings(action="ignore"):
                return _BY_STRUCTURE[suffix](random, data, donor)
        except (SyntaxError, ValueError, TypeError, LookupError, AttributeError, yaml.YAMLError):
            if suffix != ".md":
                return data  # the file, or the change, has no form in this format
    return random.choice((_by_bytes, _by_tokens))(random, data, donor)


def _by_bytes(random: Random, data: bytes, donor: bytes) -> bytes:
    start = random.randint(0, len(data))
    end = start + random.choice((0, 0, 1, 1, 8, len(data)))
    new = random.choice((b"", random.randbytes(1), random.choice(_SCRAPS).encode(), random.choice(_SCRAPS).encode()))
    return data[:start] + new + data[end:]


def _by_tokens(random: Random, data: bytes, donor: bytes) -> bytes:
    split = random.choice((_TOKEN.findall, lambda text: text.splitlines(keepends=True)))
    tokens, others = split(data) or [b""], split(donor) or [b""]
    at = random.randrange(len(tokens))
    scrap = random.choice(_SCRAPS).encode()
    tokens[at] = random.choice((b"", tokens[at] * 2, random.choice(tokens), random.choice(others), scrap))
    return b"".join(tokens)


def _by_nodes(random: Random, data: bytes, donor: bytes) -> bytes:
    if random.random() < 0.1:
        return data + "".join(_trial(random) for _ in range(60)).encode()
    tree = ast.parse(data)
    kind = random.choice((ast.expr, ast.expr, ast.expr, ast.stmt))
    old = random.choice([node for node in ast.walk(tree) if isinstance(node, kind) and _is_read(node)])
    if kind is ast.stmt or random.random() < 0.25:
        source = ast.parse(random.choice((data, donor)))
        new = random.choice([node for node in ast.walk(source) if isinstance(node, kind)])
    else:
        new = _expression(random, ast.unparse(old))

    class Swap(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return new if node is old else self.generic_visit(node)

    return ast.unparse(Swap().visit(tree)).encode()


def _trial(random: Random) -> str:
    """A statement of random calls. Many fit in one case, since none can stop the next."""
    source = repr(random.choice(_VALUES))
    for _ in range(random.randint(1, 3)):
        source = ast.unparse(_expression(random, source))
    return f"\ntry:\n    trial = {source}\nexcept Exception:\n    pass\n"


def _is_read(node: ast.AST) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _expression(random: Random, old: str) -> ast.expr:
    """Another expression, in whose pattern `_` is the old one."""
    arguments = (
        random.choice(("_", "_", "unknown", repr(random.choice(_VALUES)))) for _ in range(random.randint(0, 3))
    )
    call = f"{random.choice(_FUNCTIONS)}({', '.join(arguments)})"
    pattern = random.choice((repr(random.choice(_VALUES)), random.choice(_EXPRESSIONS), call, call))
    return ast.parse(re.sub(r"\b_\b", lambda _: f"({old})", pattern), mode="eval").body


def _by_values(load: Callable[[str], Any], dump: Callable[[Any], str]) -> Mutation:
    def mutate(random: Random, data: bytes, donor: bytes) -> bytes:
        top = [load(data.decode())]
        holder, key = random.choice(list(_slots(top)))
        lender, lent = random.choice(list(_slots([load(random.choice((data, donor)).decode())])))
        odd = copy.deepcopy(random.choice(_VALUES))
        action = random.random()
        if isinstance(holder, dict) and action < 0.1:
            del holder[key]
        elif isinstance(holder, dict) and action < 0.2:
            holder[random.choice((lent, lent, odd))] = random.choice((holder[key], lender[lent], odd))
        else:
            holder[key] = random.choice((odd, odd, odd, lender[lent], [holder[key]], {"x": holder[key]}))
        return dump(top[0]).encode(errors="backslashreplace")

    return mutate


def _slots(data: Any) -> Iterator[tuple[Any, Any]]:
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from _slots(data[key])


def _toml(data: Any) -> str:
    return "".join(f"{_toml_value(str(key))} = {_toml_value(value)}\n" for key, value in data.items())


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_toml(value).split("\n")[:-1]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if value is None:
        return "2020-01-01"  # TOML has dates, and no null
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


_by_yaml = _by_values(yaml.safe_load, lambda data: yaml.safe_dump(data, allow_unicode=True, sort_keys=False))


def _by_frontmatter(random: Random, data: bytes, donor: bytes) -> bytes:
    before, header, body = data.split(b"---\n", 2)
    return b"---\n".join((before, _by_yaml(random, header, header), body))


_BY_STRUCTURE: dict[str, Mutation] = {
    ".py": _by_nodes,
    ".ts": by_script_nodes,
    ".js": by_script_nodes,
    ".json": _by_values(json.loads, lambda data: json.dumps(data, indent=1)),
    ".yaml": _by_yaml,
    ".yml": _by_yaml,
    ".toml": _by_values(tomllib.loads, _toml),
    ".md": _by_frontmatter,
}
