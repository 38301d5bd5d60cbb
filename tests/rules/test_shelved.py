import pytest

from support import findings, request
from toolint.analysis.shelved import shelf_of

AGENT = """
    from agents import Agent
    Agent(name="pilot", instructions="Call the `read_tides` tool.")
"""
BROKEN = "from agents import Agent\nAgent(name=)\n"


@pytest.mark.parametrize(
    ("path", "shelf"),
    [
        ("archive/2024/pilot.py", "archive/"),
        ("src/_backups/pilot.py", "src/_backups/"),
        ("old_agents/pilot.py", "old_agents/"),
        ("pilot_old2.py", "pilot_old2.py"),
        ("ferry_old.py", None),
        ("legacy/pilot.py", None),
        ("pilot_backup_0412.py", "pilot_backup_0412.py"),
        ("pilot copy.py", "pilot copy.py"),
        ("pilot_backup_full/main.py", "pilot_backup_full/"),
        ("pilot.py", None),
        ("tools/backup.py", None),
        ("examples/broken/pilot.py", None),
        ("backup_agent/main.py", None),
        ("disk_backup.py", None),
        ("find_broken_links.py", None),
        ("2024/__.py", None),
    ],
)
def test_a_name_says_that_code_was_put_aside(path, shelf):
    assert shelf_of(path, "pilot".__eq__) == shelf


@pytest.mark.parametrize("source", [AGENT, BROKEN])
@pytest.mark.parametrize(
    ("path", "severity"), [("archive/pilot.py", "warning"), ("pilot_backup.py", "warning"), ("disk_backup.py", "error")]
)
def test_no_rule_makes_an_error_of_it(tmp_path, source, path, severity):
    [found] = findings(tmp_path, {"pilot.py": "SPEED = 4", path: source})
    assert (found.severity, "no longer in use" in found.help) == (severity, severity == "warning")


def test_a_live_text_that_only_a_shelved_role_reads_wrongly(tmp_path):
    files = {
        "pilot.py": "SPEED = 4",
        "rules.py": "RULES = 'Call the `read_tides` tool.'",
        "pilot_old.py": "from agents import Agent\nfrom rules import RULES\nAgent(name='a', instructions=RULES)",
    }
    assert [(each.span.file, each.severity) for each in findings(tmp_path, files)] == [("rules.py", "warning")]


def test_a_saved_request_was_sent_wherever_it_is_kept(tmp_path):
    files = {"archive/pilot.json": request("Call `read_tide`.", "read_tides")}
    assert [each.severity for each in findings(tmp_path, files, "archive/pilot.json")] == ["error"]


def test_a_live_builder_that_only_a_shelved_script_calls_wrongly(tmp_path):
    builder = """
        from agents import Agent
        def build(tools):
            Agent(name="a", instructions="Call the `read_tides` tool.", tools=tools)
    """
    files = {"pilot.py": builder, "old_runs/start.py": "from pilot import build\nbuild([])"}
    assert [(each.span.file, each.severity) for each in findings(tmp_path, files)] == [("pilot.py", "warning")]
