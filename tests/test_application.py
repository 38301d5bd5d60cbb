"""A whole application, in which each role is put together across several modules."""

import shutil
from pathlib import Path

import pytest

import support
from shops import conditions

MARINA = Path(__file__).parent / "application/marina"

# The role of a direct call is named after the function that makes it.
TOOLS = {
    "ask": ["wake_keeper", "shut_gate", "read_gauges", "note_round"],
    "bursar": ["find_vessel", "quote_stay", "raise_invoice", "settle_invoice", "show_balance"],
    "concierge": ["list_free_berths", "order_bread"],
    "dockmaster": ["find_vessel", "list_free_berths", "assign_berth", "release_berth", "book_crane"],
    "inspect_berths": ["sound_depth", "report_defect", "send_diver"],
    "logbook": ["search_entries", "add_entry", "close_entry"],
    "pilot": ["tide_table", "check_clearance"],
}
FAULTS = [
    ("marina/desks/billing.py", "unknown-tool", "show_account", ("bursar",)),
    ("marina/logbook/entries.py", "unknown-tool", "append_entry", ("logbook",)),
    ("marina/survey/surveyor.py", "hidden-tool", "send_diver", ("inspect_berths",)),
    ("marina/texts/bursar.j2", "hidden-tool", "release_berth", ("bursar",)),
    ("marina/texts/dockmaster.j2", "unknown-tool", "reserve_berth", ("dockmaster",)),
    ("marina/texts/storm.md", "unknown-tool", "close_gate", ("ask",)),
]


@pytest.fixture
def marina(tmp_path):
    return shutil.copytree(MARINA, tmp_path / "copy")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return support.report(shutil.copytree(MARINA, tmp_path_factory.mktemp("marina") / "copy"), {})


@pytest.fixture(scope="module")
def roles(report):
    return {role.name: role for role in report.survey.roles}


def listed(findings):
    return [(each.span.file, each.rule, each.tool, each.roles) for each in findings]


def replace(file, old, new):
    source = file.read_text("utf-8")
    assert old in source
    file.write_text(source.replace(old, new), "utf-8")


def test_each_role_is_found_once_with_its_tools(report):
    assert sorted((role.name, support.tool_names(role)) for role in report.survey.roles) == sorted(TOOLS.items())


def test_every_role_is_complete(report):
    assert list(report.survey.gaps) == []


def test_a_tool_behind_a_setting_keeps_its_condition(roles):
    assert {name: conditions(role) for name, role in roles.items() if conditions(role)} == {
        "concierge": {"order_bread": "`on_start` has run"},
        "dockmaster": {"book_crane": "CRANE_URL is set"},
        "inspect_berths": {"send_diver": "DIVER_PHONE is set"},
    }


def test_prompts_are_put_together_from_files_and_settings(roles):
    opening = "You keep the accounts of Gannet Quay.\nGive lengths in metres and prices in EUR."
    assert support.prompt(roles["bursar"]).startswith(opening)
    assert "## Place\n\nYou are at Gannet Quay.\n\n## Weather\n\nIn a gale" in support.prompt(roles["ask"])


def test_the_findings_are_the_planted_faults(report):
    assert listed(report.findings) == FAULTS
    assert {each.severity.value for each in report.findings} == {"error"}
    assert [support.spelling(report.survey.cwd, each.span) for each in report.findings] == [f[2] for f in FAULTS]


def test_it_passes_once_they_are_mended(marina):
    for file, old, new in [
        ("desks/billing.py", "show_account", "show_balance"),
        ("logbook/entries.py", "Call append_entry", "Call add_entry"),
        ("survey/surveyor.py", 'os.getenv("DIVER_PHONE")', "True"),
        ("desks/kits.py", "*ACCOUNTS]", "*ACCOUNTS, release_berth]"),
        ("texts/dockmaster.j2", "reserve_berth", "assign_berth"),
        ("texts/storm.md", "close_gate", "shut_gate"),
    ]:
        replace(marina / "marina" / file, old, new)
    assert support.findings(marina, {}) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "tool", "role"),
    [
        ("web/hooks.py", "GUEST_TOOLS.append(order_bread)", "print(GUEST_TOOLS)", "order_bread", "concierge"),
        ("texts/dockmaster.j2", "settings.has_crane", "settings.sells_fuel", "book_crane", "dockmaster"),
        ("desks/billing.py", 'log.warning("Call', 'return ("Call `credit_account`.")  # ', "credit_account", "bursar"),
        ("watch/rounds.py", '@action("note_round"', '@action("log_round"', "note_round", "ask"),
        ("pilot.py", '@tool("check_clearance")', "@tool", "check_clearance", "pilot"),
    ],
)
def test_one_edit_turns_a_near_miss_into_a_fault(marina, file, old, new, tool, role):
    replace(marina / "marina" / file, old, new)
    added = [each for each in support.findings(marina, {}) if listed([each])[0] not in FAULTS]
    assert [(each.tool, each.roles, each.severity.value) for each in added] == [(tool, (role,), "error")]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault[2])
def test_a_check_of_one_file_finds_its_fault(marina, fault):
    assert fault in listed(support.findings(marina, {}, fault[0]))
