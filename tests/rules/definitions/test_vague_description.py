import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import findings
from toolint.analysis.descriptions.vagueness import Vagueness, is_vague, vagueness

VAGUE = {
    Vagueness.MISSING: [("ping", ""), ("ping", " \r\n\ufeff")],
    Vagueness.PLACEHOLDER: [
        ("ping", text)
        for text in ("TODO", "TODO: write me", "...", "<description>", "No description provided.", "待补充", "未定")
    ],
    Vagueness.TEMPLATE: [
        ("open_valve", "Execute open_valve command"),
        ("openValve", "Tool for `openValve`"),
        ("open_valve", "open_valve"),
        ("open_valve", "执行 open_valve 命令"),
    ],
    Vagueness.POINTER: [("op", "See the manual for details."), ("op", "Does what its name implies."), ("op", "同上")],
    Vagueness.GENERIC: [
        ("get_order", "Get data."),
        ("lookup", "Look up data."),
        ("update", "Updates the record."),
        ("gw", "Interface to the underlying service."),
        ("do_task", "Performs the task."),
        ("process_data", "Process the data.\n\nArgs:\n    data: The input data.\nReturns:\n    dict"),
        ("query", "查詢相關資料"),
        ("run", "データを処理します。"),
        ("lay", "Lấy thông tin"),
        ("datos", "Obtiene la informacion solicitada."),
    ],
    Vagueness.FLUFF: [
        ("assist", "A powerful, flexible solution that handles a wide range of tasks flawlessly."),
        ("assist", "一个强大而灵活的工具，可以高效地处理各种任务"),
        ("assist", "Una herramienta potente y versátil para diversas tareas."),
    ],
}
CLEAR = [
    ("close", "Close the page"),
    ("add", "Add a and b."),
    ("delete_todo", "Remove a task."),
    ("list_processes", "List all processes."),
    ("list_runs", "List runs"),
    ("top", "Show running processes"),
    ("whoami", "Return the user."),
    ("enable_job", "Enable a job."),
    ("uname", "查询操作系统"),
    ("get_listing", "Get a listing."),
    ("shell", "Execute shell command"),
    ("news", "Get the news."),
    ("search", "Search the docs."),
    ("todo", "TODO list of the day"),
    ("refund", "Refund an order. See the manual for details."),
    ("open_valve", "Call open_valve to water the lawn."),
    ("search", "A powerful, fast and flexible tool to search Wikipedia."),
    ("delete_task", "删除任务"),
    ("list_tools", "列出所有工具"),
    ("weather", "天気を取得します"),
    ("huy", "Hủy đơn hàng"),
    ("clima", "Obtiene el clima."),
]
OTHER_LANGUAGES = ["Daten abrufen.", "Obter dados.", "Получить данные", "데이터 가져오기", "ดึงข้อมูล", "🌦"]


def saved(description):
    tool = {"name": "get_order", "description": description, "inputSchema": {"type": "object"}}
    return {"tools.json": json.dumps({"tools": [tool]})}


def agent(description):
    source = f"""
        import os
        from agents import Agent, WebSearchTool, function_tool
        from elsewhere import subject

        @function_tool(description_override={description})
        def get_order() -> str:
            return subject()

        Agent(name="shop", instructions="Help.", tools=[get_order, WebSearchTool()])
    """
    return {"shop.py": source}


def vague(folder, files):
    return [finding for finding in findings(folder, files) if finding.rule == "vague-description"]


@pytest.mark.parametrize(("reason", "name", "text"), [(key, *row) for key, rows in VAGUE.items() for row in rows])
def test_each_reason_however_the_text_is_saved(reason, name, text):
    for spelt in (text, text.upper(), f"\ufeff  {text}\r\n", unicodedata.normalize("NFD", text)):
        assert vagueness(name, spelt) is reason


@pytest.mark.parametrize(("name", "text"), CLEAR)
def test_short_or_plain_is_not_vague(name, text):
    assert not is_vague(name, text)


@pytest.mark.parametrize("text", OTHER_LANGUAGES)
def test_a_language_without_word_lists_gives_silence(text):
    assert not is_vague("get_data", text)


@given(st.text(max_size=20), st.text(max_size=60))
def test_a_subject_clears_any_description(name, text):
    assert not is_vague(name, f"Invoices. {text}")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "has no description"),
        ("TBD", 'is a placeholder: "TBD"'),
        ("Run get_order", "only repeats its name"),
        ("See the README.", "can't see"),
        ("Get data.", 'fit any tool: "Get data."'),
        ("A powerful, robust, versatile tool for all of your various needs and workflows.", "praises"),
    ],
)
def test_a_finding_names_its_reason_and_shows_better(tmp_path, text, told):
    [finding] = vague(tmp_path, saved(text))
    assert finding.tool == "get_order"
    assert told in finding.message
    assert "Look up an order" in finding.help


@pytest.mark.parametrize(
    ("description", "tools"),
    [
        ('"Get data."', ["get_order"]),
        ('"Get data." if os.getenv("A") else "TODO"', ["get_order"]),
        ('"Get data." if os.getenv("A") else "Get an order."', []),
        ('f"Get {subject()} data."', []),
        ("subject()", []),
    ],
)
def test_holes_branches_and_built_in_tools(tmp_path, description, tools):
    assert [finding.tool for finding in vague(tmp_path, agent(description))] == tools


@pytest.mark.parametrize(
    ("told", "more", "count"),
    [("Call `sum_up`.", "", 0), ("Be brief.", "", 1), ("Call `sum_up`.", "WebSearchTool()", 1)],
)
def test_the_only_tool_of_an_agent_that_is_told_to_use_it_needs_none(tmp_path, told, more, count):
    app = f"""
        from agents import Agent, WebSearchTool, function_tool
        @function_tool
        def sum_up(text: str): ...
        Agent(name="editor", instructions={told!r}, tools=[sum_up, {more}])
    """
    assert len(findings(tmp_path, {"app.py": app}, select=["vague-description"])) == count
