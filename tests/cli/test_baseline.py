import json
import random

import pytest

from scratch import Repo
from support import run

WRITE, READ = ("check", "--write-baseline", "known.json"), ("check", "--baseline", "known.json")
OLD = ["Call the `issue_refund` tool.", "When asked, call the `issue_refund` tool.", "Call the `close_ticket` tool."]
NEW = "First call the `issue_refund` tool."


def agent(lines, file="agent.py"):
    return {file: 'from agents import Agent\nAgent(name="clerk", instructions="""\n' + "\n".join(lines) + '\n""")\n'}


def reported(folder, lines):
    result = run(folder, *READ, "--format", "json", files=agent(lines))
    found = [lines[each["line"] - 3] for each in json.loads(result.stdout)["findings"]]
    assert result.exit_code == bool(found)
    return found


def test_only_the_new_finding_shows_however_lines_move(tmp_path):
    assert run(tmp_path, *WRITE, files=agent(OLD)).exit_code == 0
    chance = random.Random(1)
    for _ in range(8):
        lines = [*OLD, NEW, *["Be kind."] * chance.randrange(5)]
        chance.shuffle(lines)
        assert reported(tmp_path, lines) == [NEW]


def test_an_entry_excuses_one_finding_even_if_reworded(tmp_path):
    run(tmp_path, *WRITE, files=agent(OLD))
    assert reported(tmp_path, [NEW, *OLD[1:]]) == []
    assert reported(tmp_path, [*OLD, OLD[2]]) == [OLD[2]]


def test_a_warning_that_became_an_error_is_new(tmp_path):
    run(tmp_path, *WRITE, files=agent(OLD[:1]))
    file = tmp_path / "known.json"
    file.write_text(file.read_text().replace('"error"', '"warning"'))
    assert reported(tmp_path, OLD[:1]) == OLD[:1]


def test_it_is_stable_and_reads_as_an_editor_saves_it_from_any_folder(tmp_path):
    run(tmp_path, *WRITE, files=agent(OLD, "app/agent.py"))
    file = tmp_path / "known.json"
    first = file.read_bytes()
    run(tmp_path, *WRITE, files=agent(["Hi.", *reversed(OLD)], "app/agent.py"))
    assert file.read_bytes() == first
    file.write_bytes(b"\xef\xbb\xbf" + first.replace(b"\n", b"\r\n"))
    assert run(tmp_path / "app", "check", "--baseline", "../known.json").exit_code == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "There is no baseline"),
        (b"", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[]", "no `toolint-baseline` version"),
        (b'{"toolint-baseline": 2}', "has version 2"),
        (b'{"toolint-baseline": 1, "findings": [["a"]]}', "entry 1"),
    ],
)
def test_a_bad_baseline_stops_the_run(tmp_path, content, words):
    result = run(tmp_path, *READ, files=agent(["Hi."]) | ({} if content is None else {"known.json": content}))
    assert result.exit_code == 2
    assert words in result.stderr


@pytest.mark.parametrize("target", ["agent.py", ".", "missing/known.json"])
def test_a_wrong_target_is_left_alone(tmp_path, target):
    assert run(tmp_path, "check", "--write-baseline", target, files=agent(OLD)).exit_code == 2
    assert (tmp_path / "agent.py").read_text() == agent(OLD)["agent.py"]


@pytest.mark.parametrize("extra", [("--since", "HEAD"), ("--baseline", "old.json"), ("--diff",)])
def test_it_is_not_written_from_some_of_the_findings(tmp_path, extra):
    result = run(tmp_path, *WRITE, *extra, files=agent(OLD))
    assert (result.exit_code, "does not go with" in result.stderr) == (2, True)


def test_nothing_is_written_without_a_role(tmp_path):
    assert run(tmp_path, *WRITE, files={"a.py": ""}).exit_code == 2
    assert not (tmp_path / "known.json").exists()


def test_a_finding_that_is_new_since_a_commit_may_be_in_the_baseline(tmp_path):
    repo = Repo(tmp_path, agent(["Hi."]))
    repo.commit()
    run(tmp_path, *WRITE, files=agent(OLD))
    assert run(tmp_path, "check", "--since", "HEAD").exit_code == 1
    assert run(tmp_path, *READ, "--since", "HEAD").exit_code == 0


def test_two_branches_merge_and_a_new_finding_fails(tmp_path):
    repo = Repo(tmp_path, agent(OLD, "a.py") | agent(OLD, "b.py"))
    assert repo.toolint(*WRITE).returncode == 0
    repo.commit()
    for branch, files in (("one", agent([], "a.py")), ("two", agent(OLD[:1], "c.py"))):
        repo.git("switch", "-qc", branch, "main")
        repo.write(files)
        repo.toolint(*WRITE)
        repo.commit()
    repo.git("-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "-q", "--no-edit", "one")
    result = repo.toolint(*READ)
    assert (result.returncode, result.stdout.endswith("no findings. Set aside: 4 in the baseline.\n")) == (0, True)
    repo.write(agent([NEW, *OLD], "b.py"))
    for extra in ((), ("--since", "HEAD")):
        result = repo.toolint(*READ, *extra, "--format", "json")
        assert result.returncode == 1
        assert [(each["file"], each["line"]) for each in json.loads(result.stdout)["findings"]] == [("b.py", 3)]


def test_fix_leaves_alone_what_the_baseline_excuses(tmp_path):
    def app(*lines):
        tool = '@function_tool(name_override="find_orders")\ndef query_orders(email: str):\n    "List the orders."\n'
        role = 'Agent(name="clerk", tools=[query_orders], instructions="""\n' + "\n".join(lines) + '\n""")\n'
        return f"from agents import Agent, function_tool\n{tool}{role}"

    old, new = "Call `query_orders` first.", "When in doubt, call `{}` again."
    run(tmp_path, *WRITE, files={"agent.py": app(old)})
    assert run(tmp_path, *READ, "--fix", files={"agent.py": app(old, new.format("query_orders"))}).exit_code == 0
    assert (tmp_path / "agent.py").read_text() == app(old, new.format("find_orders"))


def test_a_saved_report_does_not_define_the_names_in_it(tmp_path):
    source = (
        'import vendor\nfrom agents import Agent, function_tool\n@function_tool\ndef find_order(): "Finds an order."\n'
    )
    source += f'Agent(name="clerk", instructions="{OLD[0]}", tools=[find_order, *vendor.tools])'
    report = run(tmp_path, "check", "--format", "json", files={"agent.py": source}).stdout
    assert [each["tool"] for each in json.loads(report)["findings"]] == ["issue_refund"]
    run(tmp_path, *WRITE)
    again = run(tmp_path, "check", "--format", "json", files={"report.json": report}).stdout
    assert json.loads(again)["findings"] == json.loads(report)["findings"]
