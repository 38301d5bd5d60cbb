import pytest

from support import findings, flagged, request

TOOLS = """
import os, vendor
from agents import Agent, function_tool
@function_tool
def send_fax(): "Fax a letter."
@function_tool(name_override="send_fax")
def send_other(): "Fax a picture."
"""


def banned(folder, text):
    return flagged(folder, {"role.json": request(text, "send_fax")}, select=["forbidden-tool"])


@pytest.mark.parametrize(
    "text",
    [
        "Never use send_fax: it is broken.",
        "Do not call `send_fax`.",
        "禁止调用send_fax。",
        "Tools:\n- send_fax: faxes\n\n# Rules\nNever call `send_fax`.",
    ],
)
def test_an_outright_ban(tmp_path, text):
    assert banned(tmp_path, text) == [("forbidden-tool", "send_fax")]


@pytest.mark.parametrize(
    "text",
    [
        "Never call send_fax before you check the number.",
        "Do not use send_fax for invoices.",
        "If the line is busy, wait. Do not call send_fax.",
        "In draft mode:\n- Never call `send_fax`.",
        "Drafts: do not call send_fax.\nFinals: call send_fax.",
        "Never call send_mail.",
        "A signed letter → send_fax.\n\nNever call `send_fax`.",
    ],
)
def test_a_conditional_rule_is_no_ban(tmp_path, text):
    assert banned(tmp_path, text) == []


@pytest.mark.parametrize("offered", ["not os.getenv('DRY')", "vendor.ready()"])
def test_a_ban_that_may_show_only_without_the_tool(tmp_path, offered):
    shown = "os.getenv('DRY')" if "DRY" in offered else "vendor.is_dry()"
    agent = (
        f"Agent(name='a', instructions='Never use send_fax.' if {shown} else '', tools=[send_fax] if {offered} else [])"
    )
    assert flagged(tmp_path, {"app.py": TOOLS + agent}, select=["forbidden-tool"]) == []


@pytest.mark.parametrize(
    ("tools", "severities"),
    [
        ("[send_fax, send_other]", ["error"]),
        ("[send_fax] + ([send_other] if os.getenv('X') else [])", ["error"]),
        ("[send_fax, send_fax]", ["warning"]),
        ("[send_fax if os.getenv('X') else send_other]", []),
        ("([send_fax] if vendor.a() else []) + ([send_other] if vendor.b() else [])", []),
        ("[send_fax, *vendor.tools()]", []),
    ],
)
def test_namesakes(tmp_path, tools, severities):
    found = findings(tmp_path, {"app.py": TOOLS + f"Agent(name='a', tools={tools})"}, select=["duplicate-tool"])
    assert [each.severity for each in found] == severities
