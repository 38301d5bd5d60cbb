import json

import pytest

from recordings import chat, checked, edit, record, saved

PROMPT = "You help the customers of a shop. Call `find_orders` before you answer."
OTHER = "You write the weekly letter to all who have subscribed."
TOOLS = {"find_orders": "List the orders of one customer.", "track_parcel": "Give the scans of one parcel."}
FILES = {"main.go": "\n".join(f"var _ = {json.dumps(text)}" for text in (PROMPT, OTHER, *sum(TOOLS.items(), ())))}
HELP, LETTER = "help-customers-shop", "write-weekly-letter"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("toolint-requests/*")}


def test_the_files_do_not_depend_on_the_order_or_the_conversation(tmp_path):
    first, second, cold = chat(PROMPT, TOOLS), chat(OTHER), chat(PROMPT, TOOLS, temperature=0)
    later = first | {
        "messages": [*first["messages"], {"role": "assistant", "content": "No."}],
        "stream": True,
        "user": "7",
    }
    record(tmp_path / "a", FILES, first, second, cold)
    record(tmp_path / "b", FILES, cold, second, dict(reversed(later.items())), first)
    assert len(contents(tmp_path / "a")) == 3
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_clock_or_another_order_of_tools_changes_no_file(tmp_path):
    record(tmp_path, FILES, chat(f"{PROMPT} It is 09:15.", TOOLS), chat(f"{PROMPT} It is 09:16.", TOOLS))
    assert record(tmp_path, {}, chat(f"{PROMPT} It is 17:40.", dict(reversed(TOOLS.items())))) == {HELP: "unchanged"}


def test_a_number_that_was_edited_is_recorded(tmp_path):
    prompt = "You help the customers of a shop. Try at most 3 times before you give up."
    record(tmp_path, {"prompt.txt": prompt}, chat(prompt))
    record(tmp_path, {"prompt.txt": prompt.replace("3", "5")}, chat(prompt.replace("3", "5")))
    assert [each["request"]["messages"][0]["content"] for each in saved(tmp_path)] == [prompt.replace("3", "5")]


@pytest.mark.parametrize(
    "prompt", [PROMPT.replace("before you answer", "first"), "Answer questions on parcels briefly."]
)
def test_a_new_version_takes_the_place_of_the_stale_one(tmp_path, prompt):
    record(tmp_path, FILES, chat(PROMPT, TOOLS), chat(OTHER))
    edit(tmp_path, "main.go", PROMPT, prompt)
    assert record(tmp_path, {}, chat(prompt, TOOLS)) == {HELP: "written", LETTER: "not sent"}
    assert checked(tmp_path)["gaps"] == []


def test_a_request_that_gained_a_tool_takes_the_place_of_the_earlier_one(tmp_path):
    record(tmp_path, FILES, chat(PROMPT, {"track_parcel": TOOLS["track_parcel"]}))
    edit(tmp_path, "main.go", "var _", "var all")
    assert record(tmp_path, {}, chat(PROMPT, TOOLS)) == {HELP: "written"}
    assert checked(tmp_path)["findings"] == []


def test_another_role_or_configuration_of_the_same_source_is_added(tmp_path):
    record(tmp_path, FILES, chat(PROMPT, TOOLS))
    assert record(tmp_path, {}, chat(OTHER, TOOLS), chat(PROMPT)) == {
        HELP: "not sent",
        f"{HELP}-2": "written",
        LETTER: "written",
    }


def test_a_stale_recording_that_nothing_replaces_is_kept_and_named(tmp_path):
    record(tmp_path, FILES, chat(OTHER))
    edit(tmp_path, "main.go", OTHER, "")
    assert record(tmp_path, {}, chat(PROMPT, TOOLS)) == {HELP: "written", LETTER: "stale"}


def test_a_file_that_it_cannot_read_is_left_alone(tmp_path):
    newer = {f"toolint-requests/{HELP}.recorded.json": '{"version": 2}', "toolint-requests/notes.json": "{"}
    assert record(tmp_path, FILES | newer, chat(PROMPT, TOOLS)) == {f"{HELP}-2": "written"}
    assert {name: (tmp_path / name).read_text() for name in newer} == newer
