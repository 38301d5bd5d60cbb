from support import findings, flagged, role, tool_names
from toolint.model import Severity

SERVER = """
    from mcp.server.fastmcp import FastMCP
    app = FastMCP("depot")

    @app.tool()
    def track_parcel(parcel_id: str) -> str:
        "Tell where one parcel is now."
"""


def project(body, front=""):
    return {"depot.py": SERVER, "skills/post/SKILL.md": f"---\nname: post\n{front}---\n{body}\n"}


def test_a_skill_is_checked_against_the_servers_by_bare_name(tmp_path):
    assert flagged(tmp_path, project('Call `track_parcel(code="A1")`.')) == [("unknown-argument", "track_parcel")]


def test_its_host_may_have_any_other_tool(tmp_path):
    assert flagged(tmp_path, project('Call `track_parcel(parcel_id="A1")`, then the `send_mail` tool.')) == []


def test_a_plain_misnaming_is_a_warning(tmp_path):
    (found,) = findings(tmp_path, project("Call the `trackParcel` tool."))
    assert (found.rule, found.severity, found.suggestion) == ("unknown-tool", Severity.WARNING, "track_parcel")


def test_a_servers_fault_is_not_the_skills(tmp_path):
    files = project("Track it.") | {"depot.py": SERVER.replace('"Tell where one parcel is now."', "pass")}
    assert [each.roles for each in findings(tmp_path, files)] == [("depot",)]


def test_a_hermes_skill_without_a_config_has_the_core_tools_and_a_gap(tmp_path):
    skill = role(tmp_path, project("Track it.", "metadata:\n  hermes:\n    tags: [post]\n"), "post")
    assert "terminal" in tool_names(skill)
    assert not skill.is_complete
