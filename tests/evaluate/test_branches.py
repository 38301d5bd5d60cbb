"""Both sides of an undecidable branch are kept, each under the right Condition."""

from random import Random

import pytest

from differential import assert_same, evaluated
from support import interpreter
from toolint.evaluate.core.values import Choice
from toolint.model.condition import env_is_set

TESTS = ["A", "not B", "C", "A and B", "B or C", 'A == "x"', "C is None", '"a" in l', '"a" in d', 'v == "a"', "l"]
STEPS = [
    's += "{w}"', 's = "{w}" + s', 's = f"{{v}}<{{s}}>"', 'v = "{w}"', 'l.append("{w}")', "l.append(v)",
    'l = l + ["{w}"]', 'l = [x for x in l if x != "{w}"]', "l.clear()", 'd["{w}"] = v', 'd.pop("{w}", None)',
    'd.setdefault(v, "{w}")', 'v = d.get("{w}", "b")', "o.v = v", "v = o.v", 's += "-".join(l)',
    "m = l", 'm += ["{w}"]',
]  # fmt: skip
FRAME = """\
class Box: v = "o"
s, v, l, m, d, o = "s", "v", [], [], {{}}, Box()
def run():
    global s, v, l, m
{body}
r = run()
f"{{r}} {{s}} {{v}} {{l}} {{m}} {{[d.get(k) for k in 'abcvo']}} {{o.v}}"\
"""


def block(random, depth, jumps):
    made = []
    for _ in range(random.randint(1, 3)):
        roll, test = random.random() if depth else 1, random.choice(TESTS)
        if roll < 0.35:
            made += [f"if {test}:", *block(random, depth - 1, jumps), "else:", *block(random, depth - 1, jumps)]
        elif roll < 0.45:
            made += ['for w in "ab":', *block(random, depth - 1, [*jumps, "break", "continue"])]
        elif roll < 0.55:
            made += ["try:", *block(random, depth - 1, [*jumps, "raise KeyError"])]
            made += ["except KeyError:", *block(random, depth - 1, jumps)]
        elif roll < 0.7:
            made.append(f"if {test}: {random.choice(jumps)}")
        else:
            made.append(random.choice(STEPS).format(w=random.choice("abc")))
    return ["    " + line for line in made]


@pytest.mark.parametrize("seed", range(80))
def test_the_pieces_that_hold_are_what_python_gives(tmp_path, seed):
    random = Random(seed)
    body = [line for _ in range(2) for line in block(random, 3, ["return v"])]
    assert_same(tmp_path, FRAME.format(body="\n".join(body)))


@pytest.mark.parametrize(
    ("start", "step", "result"),
    [
        ('s = "go"', 's += " tool_{n}."', "s"),
        ('s = ""', 's += " tool_{n}."', "s.strip()"),
        ('s = "go"', 's = f"{{s}} tool_{n}."', 's.replace("go", "x")'),
        ("l = []", 'l.append("tool_{n}.")', '" ".join(l)'),
        ("l = []", 'l = l + ["tool_{n}."]', '" ".join(l)'),
        ("l = ()", 'l += ("tool_{n}.",)', '" ".join(l)'),
        ("d = {}", 'd = {{**d, "tool_{n}.": 1}}', '" ".join(d)'),
    ],
)
def test_forty_flags_cost_a_few_pieces_each(tmp_path, start, step, result):
    flags = [f'if os.getenv("FLAG_{n}"): {step.format(n=n)}' for n in range(40)]
    text = evaluated(tmp_path, "\n".join([start, *flags, result]))
    assert not text.holes
    assert len(text.pieces) <= 3 * 40
    conditions = {piece.text.strip(): piece.when.describe() for piece in text.pieces if "tool_" in piece.text}
    assert conditions == {f"tool_{n}.": f"FLAG_{n} is set" for n in range(40)}


def test_what_is_made_of_a_choice_is_chosen_by_its_test_and_not_by_the_path(tmp_path):
    it, test, path = interpreter(tmp_path), env_is_set("A"), env_is_set("B")
    with it.on_path(path):
        made = it.each(Choice(test, 1, Choice(~path, 2, 3)), lambda number: number * 10)
        assert (made.when, made.then, made.otherwise, it.path) == (test, 10, 30, path)
