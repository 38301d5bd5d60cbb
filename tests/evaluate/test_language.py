"""Functions, classes, containers and control flow give what Python gives."""

import pytest

from differential import assert_same, evaluated, lines, paragraphs

EXPRESSIONS = """
a, (b, c), *d = 1, (2, 3), 4, 5 ;; [a, b, c, d]
a, *b = ("x", "y") ;; b
[x + y for x in "ab" for y in "cd" if x + y != "ad"]
{k: v for k, v in zip("ab", range(2))} | {"c": 2}
l = [1, 2] ;; m = l ;; m += [3] ;; l.insert(0, 0) ;; l.remove(2) ;; [l.pop(), l]
l = [1, 2, 3, 4] ;; del l[0] ;; l[1:2] = [9] ;; l[:0] = [7] ;; del l[-1:] ;; l
d = {"a": 1} ;; d.setdefault("b", []).append(2) ;; d.update(c=3) ;; del d["a"] ;; [d.pop("c"), d.get("z", 0), d]
d = defaultdict(list) ;; d["a"].append(1) ;; dict(d)
sorted({"a", "b"} - {"a"} | {"c"}) + sorted(["bb", "a"], key=len, reverse=True)
s = {"a", "b"} ;; t = s ;; s &= {"a"} ;; sorted(t)
s = {"a", "b"} ;; s.intersection_update({"a"}) ;; sorted(s)
list(map(lambda a: a + "!", "ab")) + list(filter(None, ["", "a"]))
i = iter([1, 2, 3]) ;; [next(i), next(i), list(i)]
q = deque([1]) ;; q.appendleft(0) ;; list(q)
[[1] == (1,), [1] == [1], {"a": 1} == {"a": 2}, [] is not None, 1 < 2 < 2, isinstance(1, object)]
[max(1, 2), sum([1, 2]), 7 // 2, -(1 if A else 2), any([]), all([]), 0 or "a", 1 and 2]
operator.itemgetter(0, 2)("abc")
functools.partial(lambda a, b=1, *c, d: [a, b, c, d], 0, d=4)(2, 3)
[f() for f in [lambda: i for i in range(2)]]
l = ["a"] + (["b"] if A else []) + ["c"] ;; [f"{i}{x}" for i, x in enumerate(l)]
l = ["a"] + (["b"] if A else []) + ["c"] ;; [x + y for x, y in zip(l, "123")]
l = [x for x in "abc" if x != "a" or A] ;; l[0] = "z" ;; l.insert(1, "y") ;; l
l = [x for x in "abc" if x != "a" or A] ;; [l.pop(), l.pop(0), l]
l = [x for x in "abc" if x != "a" or A] ;; [len(l), l[1], l[:2], l[-1]]
d = {"a": 1, **({"b": 2} if A else {})} ;; [d.get("b"), "b" in d, list(d)]
"""
# Python's value or an unknown one, but never another.
HARD = """
[y for x in [1, 2] if (y := x * 2) > 2] + [y]
(lambda a, b="-": a + b)(*(["x"] if A else []), "y")
list(map(lambda a, b: a + b, "ab", "cd"))
{"a": 1} == {"a": 1}
"""
PROGRAMS = """
def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
        return n
    return step
c = counter()
[c(), c(), counter()()]

x = "module"
def outer():
    x = "outer"
    def inner():
        global x
        x += "!"
    inner()
    return x
[outer(), x]

class Base:
    kind = "base"
    def __init__(self, name): self.name = name
    def say(self): return f"{self.kind} {self.name}"
    @classmethod
    def make(cls): return cls(cls.__name__)
    @staticmethod
    def plain(): return "p"
class Left(Base):
    def say(self): return "L" + super().say()
class Right(Base):
    kind = "right"
    def say(self): return "R" + super().say()
class Both(Left, Right): pass
[Both.make().say(), Both.plain(), getattr(Both("n"), "no", "d"), hasattr(Both, "say"), isinstance(Both(1), Right)]

class Box:
    _v = "old"
    @property
    def v(self): return self._v
    @v.setter
    def v(self, new): self._v = new + "!"
b = Box()
b.v = "new"
b.v

class Box:
    def __init__(self, v): self.v = v
    def __eq__(self, other): return self.v == other.v
    def __len__(self): return 2
    def __repr__(self): return "box"
    def __call__(self): return self.v
b = Box("a")
b.__dict__.update(w="w")
b.gone = 1
del b.gone
[b == Box("a"), len(b), f"{b}", b(), b.w, hasattr(b, "gone")]

@dataclass
class Spec:
    name: str
    tools: list = field(default_factory=list)
    def __post_init__(self): self.tools.append(self.name)
@dataclass
class Point:
    x: int = 0
[Spec("a").tools, Spec("b", ["c"]).tools, replace(Point(), x=2).x, Point(1) == Point(1)]

class Pair(NamedTuple):
    a: str
    b: str = "b"
x, y = Pair("a")
[x, y, Pair("c")[0], Pair("c")._replace(b="d").b]

class Tool(str, enum.Enum):
    READ = "read"
class Name(enum.StrEnum):
    GET_X = enum.auto()
class Level(enum.Enum):
    LOW = 5
    HIGH = enum.auto()
[Tool.READ.value, Tool("read").name, Tool.READ == "read", f"{Name.GET_X}", [l.value for l in Level], f"{Level.LOW}"]

seen = {}
def tool(prefix):
    def decorate(f):
        @functools.wraps(f)
        def wrapper(*args, **kwargs): return prefix + f(*args, **kwargs)
        seen[wrapper.__name__] = wrapper
        return wrapper
    return decorate
@tool("1")
@tool("2")
def go(a, b="b"):
    "Doc."
    return a + b
[go("a", b="c"), go.__doc__, list(seen)]

def names():
    yield "a"
    if A: return
    yield from ["b", "c"]
list(names())

@contextlib.contextmanager
def opened():
    yield "v"
with opened() as v, contextlib.suppress(KeyError):
    raise KeyError
v

out = []
for i in range(4):
    if i == 1 and A: break
    out.append(i)
else:
    out.append("done")
out

out, n = [], 0
while n < 3:
    n += 1
    if A and n == 2: break
    out.append(n)
out

todo = ["a"]
for x in todo:
    if len(x) < 3: todo.append(x + "a")
todo

last = "none"
for last in ["a"] + (["b"] if A else []):
    pass
last

def kind(v):
    match v:
        case "a" | "b": return "letter"
        case [x, *rest] if rest: return f"{x}{rest}"
        case {"k": x}: return x
        case int(): return "int"
        case _: return "other"
[kind("a"), kind([1, 2]), kind([1]), kind({"k": "v"}), kind(1)]

class Oops(ValueError): pass
out = []
def f():
    try:
        if A: raise Oops("why")
        return "body"
    except KeyError: return "key"
    except ValueError as e: return str(e)
    finally: out.append("finally")
[f(), out]

def f():
    try: return "body"
    finally:
        if A: return "finally"
f()

def attempt(f):
    try: return f()
    except (KeyError, IndexError, AttributeError, ValueError): return "failed"
d = {"k": "v"} if A else {}
e = {**d}
[attempt(f) for f in (lambda: d["k"], lambda: e["k"])]

class Greeter:
    def greet(self, name): return "name" in locals(), "{self}".format(self=name)
Greeter().greet("Ada")

class Entered(type):
    known = []
    def __new__(meta, name, bases, attributes):
        attributes["label"] = name.lower()
        return super().__new__(meta, name, bases, attributes)
    def __init__(cls, name, bases, attributes):
        super().__init__(name, bases, attributes)
        if bases: cls.known.append(cls)
    def labels(cls): return [each.label for each in cls.known]
    @property
    def loud(cls): return cls.label.upper()
class Part(metaclass=Entered):
    def __init__(self): self.size = 1
class Saw(Part): pass
class Drill(Saw): pass
[Part.labels(), Drill.loud, Drill().size]

import abc
seen = []
class Checked(abc.ABCMeta):
    def __new__(meta, name, bases, attributes, **options):
        made = abc.ABCMeta.__new__(meta, name, bases, attributes)
        seen.append([made.__name__, *options, *(key for key in attributes if not key.startswith("_"))])
        return made
class Kit(metaclass=Checked, is_spare=True):
    def saw(self): pass
seen

class Named:
    def __set_name__(self, owner, name): self.name = owner.__name__ + name
class Kit:
    saw = Named()
Kit.saw.name

class Kit:
    def __init__(self): self.parts = []
    def __iadd__(self, part): return self << part
    def __lshift__(self, part):
        self.parts.append(part)
        return self
kit = Kit()
kit += "saw"
kit.parts

from types import MappingProxyType
parts = {}
view = MappingProxyType(parts)
parts["saw"] = 1
list(view)

from typing import Protocol, runtime_checkable
@runtime_checkable
class Cuts(Protocol):
    def cut(self): ...
class Saw:
    def cut(self): ...
class Drill: pass
class Knife(Cuts): pass
[isinstance(Saw(), Cuts), isinstance(Drill(), Cuts), issubclass(Saw, Cuts), isinstance(Saw(), Knife)]

@dataclass
class Kit:
    count: int = field(init=False, default=0)
    owner: str = field(kw_only=True, default="Ada")
    name: str = "none"
[Kit("saws").name, Kit("saws").count, Kit("saws").owner]

named = functools.partial(max, 1)
named.__name__ = "at_least_one"
named.__name__
"""


@pytest.mark.parametrize("snippet", lines(EXPRESSIONS) + paragraphs(PROGRAMS))
def test_a_program_gives_what_python_gives(tmp_path, snippet):
    assert_same(tmp_path, snippet)


@pytest.mark.parametrize("snippet", lines(HARD))
def test_a_hard_expression_is_right_or_unknown(tmp_path, snippet):
    assert_same(tmp_path, snippet, may_be_unknown=True)


@pytest.mark.parametrize(
    "change",
    [
        "import bisect; bisect.insort(parts, 'saw')",
        "import heapq; heapq.heappush(parts, 'saw')",
        "list.append(parts, 'saw')",
        "operator.iadd(parts, ['saw'])",
        "parts = deque(parts); parts.extendleft(['saw'])",
        "parts = [functools.singledispatch(lambda _: 'drill')(1)]",
    ],
)
def test_what_a_function_without_a_model_does_is_unknown(tmp_path, change):
    assert evaluated(tmp_path, f"parts = ['drill']\n{change}\n' '.join(parts)").holes
