"""An outline, once its bodies are read, is the tree that a full parse gives."""

import ast
from pathlib import Path

import pytest

import toolint
from support import write
from toolint.project.files import Files
from toolint.syntax.python.outline import Outline
from toolint.syntax.python.parsing import parse_python

PACKAGE = Path(toolint.__file__).parent
AWKWARD = {
    "decorated first statement": "def f():\n    @a\n    @b(1)\n    def g():\n        pass\n    return g\n",
    "decorator in brackets": "def f():\n    @(\n        a\n    )\n    def g(): pass\n",
    "decorated class first": "def f():\n    @a\n    class B:\n        x = 1\n",
    "one-line defs": "def f(): return 1\nclass A:\n    def g(self): a(); b()\n",
    "one-line def that runs on": "def f(): return (\n    1,\n)\nx = 1\n",
    "long signature": "async def f(\n    a,  # first:\n    b: int = {1:\n        2},\n) -> int:  # why\n    return a\n",
    "body after a long signature": "def f(\n    a,\n    ): return a\n",
    "body after a colon in the signature": "def f(a:\n      int): return a\nx = 1\n",
    "body after a lambda in the signature": "class A:\n    def f(a=lambda:\n        1): return a\n",
    "hash in the signature": "def f(a='#'):\n    return a\ndef g(a=':#',\n      b=1): return a\n",
    "backslash before the body": "def f(): \\\n    return 1\nx = 1\n",
    "first statement in brackets": "def f():\n    (\n        a\n    ).b()\n",
    "comments around the body": "def f():\n# left\n\n    a()  # beside\n        # below\nx = 1\n",
    "string at the margin": 'class A:\n    def f(self):\n        return """\ndef g():\n  x\n"""\n    y = 1\n',
    "f-string of several lines": 'def f(a):\n    return f"""\n{a!r:>{a}}\n  {a.b}"""\n',
    "semicolons": "def f():\n    a(); b();\nclass A:\n    def g(self):\n        c();\n",
    "windows line ends": "class A:\r\n    def f(self):\r\n        return '''a\r\nb'''\r\nx = 1\r\n",
    "old mac line ends": "def f():\r    return 1\rx = 1\r",
    "def in a string": 'A = """\ndef f():\n    x\n"""\nB = "def g():"\ndef h():\n    return A\n',
    "quote in a comment": 'def f():  # it\'s\n    a()  # """\ndef g():\n    b()\n',
    "bracket at the margin": "def f():\n    return [\n1,\n]\ndef g():\n    b()\n",
    "tabs": "class A:\n\tdef f(self):\n\t\tif a:\n\t\t\treturn 1\n\tx = 2\n",
    "non-ascii": "def größe(ä='é'):\n    return '工具' + ä  # ü\nclass Ñ:\n    def f(s):\n        s.x = '🙂'",
    "unicode line separators": "x = '\u2028\x85\x1c'\ndef f():\n    return '\u2029'\ny = 1\n",
    "form feed": "def f():\n    a()\n\x0c\n    b()\n\x0cdef g():\n\x0c    return 1\n",
    "byte order mark": "\ufeffdef f():\n    return 1\n",
    "no last newline": "def f():\n    return 1",
    "nonlocal and await": "async def f():\n    x = await a\n    def g():\n        nonlocal x\n    yield x\n",
    "if": "if a:\n    def f():\n        b()\nelif c:\n    def f():\n        d()\n        e()\n",
    "try": "try:\n    import a\nexcept E:\n    def f():\n        b()\nfinally:\n    def g():\n        c()\n",
    "loops": "for a in b:\n    with c:\n        def f():\n            d()\nelse:\n    def g():\n        e(1,\n2)\n",
    "match": "match a:\n    case 1:\n        def f():\n            b()\n    case _:\n     def g():\n      c()\n",
    "nested classes": "class A:\n    class B:\n        def f(self):\n            a()\n            b()\n",
    "newer syntax in a body": "def f(a):\n    type B = int\n    return a\ndef g():\n    return 1\n",
    "newer syntax in a signature": "def f[T](a: T):\n    return a\n",
}


def outline(source):
    return Outline(source, "a.py").tree


def dumped(tree):
    """`ast.dump` reads each body. It also spells out the class of each node, and the postponed have their own."""
    for node in ast.walk(tree):  # a postponed body ends after the comment on its last line
        if hasattr(node, "body") and isinstance(node, ast.stmt | ast.ExceptHandler):
            node.end_col_offset = 0
    text = ast.dump(tree, include_attributes=True, indent=0)
    return text.replace("PostponedDef(", "FunctionDef(").replace("PostponedAsyncDef(", "AsyncFunctionDef(")


@pytest.mark.parametrize("form", AWKWARD)
def test_awkward_forms(tmp_path, form):
    source = Files(write(tmp_path, {"a.py": AWKWARD[form].encode()})).read_source("a.py")
    whole = parse_python(source, "a.py")
    assert dumped(outline(source)) == dumped(whole)


def test_a_short_body_far_down_a_file():
    source = "\n" * 5000 + "def f(x):\n    return f'{x!r:>{9}}', [\n        x]\n"
    assert dumped(outline(source)) == dumped(ast.parse(source))


def test_a_block_that_ends_in_a_semicolon():
    source = "if x:\n    y = 2;\n"
    assert dumped(outline(source)) == dumped(ast.parse(source))


@pytest.mark.parametrize("folder", ["cli", "evaluate/core", "index", "model", "project", "syntax"])
def test_our_own_source(folder):
    paths = sorted((PACKAGE / folder).rglob("*.py"))
    assert paths
    for path in paths:
        source = path.read_text("utf-8")
        whole = ast.parse(source)
        assert dumped(outline(source)) == dumped(whole), path


def test_a_body_is_parsed_when_it_is_first_read_and_only_then(monkeypatch):
    source = "def f():\n    first()\nclass A:\n    async def g(self):\n        second()\n"
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda text: parsed.append(text) or parse(text))
    function = outline(source).body[0]
    assert len(parsed) == 1 and "first" not in parsed[0] and "second" not in parsed[0]
    assert function.body is function.body
    assert len(parsed) == 2 and "first" in parsed[1] and "second" not in parsed[1]


def test_a_broken_body_shows_once_it_is_read():
    made = Outline("def f():\n    return 1\ndef g():\n    x = = 1\n", "a.py")
    assert made.tree.body[0].body and not made.has_broken_body
    made.parse_the_rest()
    assert made.has_broken_body
