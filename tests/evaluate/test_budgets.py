"""Work that overruns a budget costs only what depends on it, and never gives a wrong error."""

import pytest

import support
from shops import BOTH, shop
from toolint.evaluate.core.budget import Budget
from toolint.model.condition import new_table
from toolint.project.limits import Limits

SMALL = Limits(statement_steps=20_000, module_steps=20_000, stage_steps=20_000, call_steps=3_000)
CALL = "'Call `issue_refund` to pay back.'"
ERROR = [("hidden-tool", "issue_refund", "error")]
# `grind` takes millions of steps, so that no tuning of a step's worth brings it within SMALL.
GRIND = """
def grind():
    total = 0
    for a in range(200):
        for b in range(200):
            for c in range(200):
                total += a * b * c
    return total
"""
LOOP = "sum(a * b * c for a in range(200) for b in range(200) for c in range(200))"


def checked(folder, source, others=None):
    files = shop(source, {"mill.py": GRIND, **(others or {})})
    files["main.py"] = "from mill import grind; " + files["main.py"]
    return support.report(folder, files, limits=SMALL, select=["hidden-tool", "unknown-tool"])


def verdicts(report):
    return [(each.rule, each.tool, each.severity.value) for each in report.findings]


def roles(report):
    return [(role.name, support.tool_names(role), role.is_complete) for role in report.survey.roles]


@pytest.mark.parametrize("start", ["", "build()", "if __name__ == '__main__': build()"])
def test_the_caller_of_a_callee_that_overruns_still_builds_the_role(tmp_path, start):
    source = f"""
        def build():
            return Agent(name="a", instructions=f"The total is {{grind()}}. " + {CALL}, tools=[find_order])
        {start}
    """
    report = checked(tmp_path, source)
    assert (roles(report), verdicts(report)) == ([("a", ["find_order"], True)], ERROR)


RESULTS = {
    "text": "text = ''\n    for a in range(999):\n        for b in range(999): text += 'x'\n    return text",
    "joined": f"return ' '.join(str(n) for n in [{LOOP}, {LOOP}])",
    "sum": f"return {LOOP}",
    "number": "return grind()",
}


@pytest.mark.parametrize("kind", RESULTS)
def test_the_result_of_a_callee_that_overruns_is_a_hole(tmp_path, kind):
    source = f"def total():\n    {RESULTS[kind]}\nAgent(name='a', instructions=f'The total is {{total()}}.')"
    (role,) = checked(tmp_path, source).survey.roles
    assert role.prompts[0].text.holes


@pytest.mark.parametrize(("work", "expected"), [(LOOP, []), ("grind()", []), ("0", ERROR)])
def test_a_test_that_overruns_proves_no_tool_absent(tmp_path, work, expected):
    source = f"""
        def more(): return [issue_refund] if {work} else []
        agent = Agent(name="a", instructions={CALL}, tools=[find_order, *more()])
    """
    report = checked(tmp_path, source)
    assert "find_order" in roles(report)[0][1] and verdicts(report) == expected


CUT_SHORT = {
    "global": "def fill():\n    WORK\n    kit.append(issue_refund)\nfill()",
    "argument": "def fill(into):\n    WORK\n    into.append(issue_refund)\nfill(kit)",
    "callee": "def put(): kit.append(issue_refund)\ndef fill():\n    WORK\n    put()\nfill()",
    "local": "def fill():\n    own = [*kit]\n    WORK\n    own.append(issue_refund)\n    return own\nkit = fill()",
    "attribute": """
class Box:
    def __init__(self): self.held = [find_order]
    def fill(self):
        WORK
        self.held.append(issue_refund)
box = Box()
box.fill()
kit = box.held""",
    "registry": """
class Box:
    def __init__(self): self.held = [find_order]
    def put(self, tool): self.held.append(tool)
def fill(into):
    WORK
    into.put(issue_refund)
box = Box()
fill(box)
kit = box.held""",
    "imported": "from store import kit\ndef fill():\n    WORK\n    kit.append(issue_refund)\nfill()",
    "imported callee": "from store import kit, put\ndef fill():\n    WORK\n    put(issue_refund)\nfill()",
}
LATE_ROUND = """
for a in range(200):
    for b in range(200):
        for c in range(200):
            if a == b == c == 199: kit.append(issue_refund)"""
LATE_IN_A_CALL = "def fill():" + LATE_ROUND.replace("\n", "\n    ") + "\nfill()"


@pytest.mark.parametrize(
    "source",
    [
        *(pytest.param(source, id=name) for name, source in CUT_SHORT.items()),
        pytest.param(LATE_IN_A_CALL, id="late round in a call"),
        pytest.param(LATE_ROUND, id="late round"),
    ],
)
def test_code_that_was_cut_short_may_have_added_a_tool(tmp_path, source):
    store = "from shop_tools import find_order\nkit = [find_order]\ndef put(tool): kit.append(tool)"
    source = f"kit = [find_order]\n{source.replace('WORK', LOOP)}\nAgent(name='a', instructions={CALL}, tools=kit)"
    report = checked(tmp_path, source, {"store.py": store})
    ((_, tools, is_complete),) = roles(report)
    assert tools == BOTH or not is_complete
    assert verdicts(report) == []


ROLE = f"Agent(name='a', instructions={CALL}, tools=[find_order])"


@pytest.mark.parametrize("work", ["grind()", LOOP], ids=["call", "inline"])
@pytest.mark.parametrize(
    "layout",
    ["{}", "def build():\n{}", "def build():\n{}\nbuild()", "if __name__ == '__main__':\n{}"],
    ids=["module", "uncalled", "called", "main"],
)
def test_heavy_statements_before_a_role_do_not_starve_it(tmp_path, layout, work):
    indent = "    " * (layout != "{}")
    lines = [*(f"total_{number} = {work}" for number in range(12)), ROLE]
    report = checked(tmp_path, layout.format("\n".join(indent + line for line in lines)))
    assert (roles(report), verdicts(report)) == ([("a", ["find_order"], True)], ERROR)


def test_a_heavy_block_that_feeds_the_prompt_leaves_steps_for_the_tools(tmp_path):
    sums = "".join(f"        notes.append(str({LOOP}))\n" for _ in range(12))
    source = f"""def build(is_new):
    notes = []
    if is_new:
{sums}    tools = [each for each in [find_order] if sum(range(9)) and all(n >= 0 for n in range(200))]
    return Agent(name='a', instructions={CALL} + ' '.join(notes), tools=tools)
"""
    assert roles(checked(tmp_path, source)) == [("a", ["find_order"], True)]


@pytest.mark.parametrize("name", ["aaa", "zzz"])
def test_a_heavy_module_does_not_starve_another(tmp_path, name):
    heavy = "from agents import Agent\nfrom mill import grind\n" + "grind()\n" * 12
    report = checked(tmp_path, f"import {name}\n{ROLE}", {f"{name}.py": heavy})
    assert (roles(report), verdicts(report)) == ([("a", ["find_order"], True)], ERROR)


def test_heavy_routes_do_not_starve_a_light_one(tmp_path):
    heavy = "".join(f"def b{n}(): return Agent(name='b{n}', instructions=str(grind()))\n" for n in range(12))
    report = checked(tmp_path, f"{heavy}def light(): return {ROLE}")
    assert ("a", ["find_order"], True) in roles(report) and verdicts(report) == ERROR


@pytest.mark.parametrize("header", ["if True:", "def build():"])
def test_a_role_that_was_never_reached_is_a_gap_on_its_line(tmp_path, header):
    source = f"""
        {header}
            for a in range(200):
                for b in range(200):
                    for c in range(200):
                        if a == b == c == 199:
                            {ROLE}
    """
    survey = checked(tmp_path, source).survey
    assert "a" not in [role.name for role in survey.roles]
    assert ("main.py", 8) in [(each.gap.span.file, each.gap.span.line) for each in survey.gaps]


def test_a_role_that_a_decided_branch_leaves_out_is_no_gap(tmp_path):
    report = checked(tmp_path, f"total = grind()\nif len('ab') == 3:\n    Agent(name='b')\n{ROLE}")
    assert (roles(report), report.survey.gaps) == ([("a", ["find_order"], True)], ())


def test_a_function_that_its_callers_left_too_few_steps_is_started_again(tmp_path):
    source = f"""
        def serve():
            first = str({LOOP})
            second = str({LOOP})
            third = str({LOOP})
            fourth = str({LOOP})
            return equip(first + second + third + fourth)
        def equip(text):
            return build({CALL} + text, [find_order for a in range(45) for b in range(45) if a + b == 0])
        def build(text, kit):
            return Agent(name="a", instructions=text, tools=kit)
    """
    assert verdicts(support.report(tmp_path, shop(source), select=["hidden-tool"])) == ERROR


def test_a_spent_stage_still_starts_a_function_that_equips_a_frameworks_agent(tmp_path):
    source = f"""
        def build(kit): return Agent(name="a", instructions={CALL}, tools=kit)
        def waste(): return build([]) if {LOOP} < 0 and {LOOP} < 0 else None
        def serve(port): return build([find_order])
    """
    limits = Limits(stage_steps=2_000)
    report = support.report(tmp_path, shop(source), limits=limits, select=["hidden-tool"])
    assert ("a", ["find_order"], True) in roles(report)


def test_a_caller_does_not_pay_for_an_overshoot_until_there_have_been_many():
    with new_table():
        budget = Budget(Limits(statement_steps=10_000, overdraft_steps=100, forgiven_steps=50_000))
    left = []
    for _ in range(2):
        with budget.budget(1_000, guesses_cost=False):
            budget.steps += 41_100
        left.append(budget.deadline - budget.steps)
    assert left == [8_900, 8_900 - 1_100 - 30_000]


@pytest.mark.parametrize(("use", "expected"), [("box.put(issue_refund)", []), ("fill(box)", []), ("box.show()", ERROR)])
def test_a_loop_that_was_cut_short_may_have_filled_a_registry(tmp_path, use, expected):
    source = f"""
class Box:
    def __init__(self): self.held = [find_order]
    def put(self, tool): self.held.append(tool)
    def show(self): print(self.held)
def fill(into): into.put(issue_refund)
box = Box()
{LATE_ROUND.replace("kit.append(issue_refund)", use)}
Agent(name="a", instructions={CALL}, tools=box.held)"""
    assert verdicts(checked(tmp_path, source)) == expected
