import json
import sqlite3
from contextlib import closing

import pytest

from runs import audit, audit_file, call, did, pairs, result, said, session, system, tool, user

ASK = user("What is on this week?")
TOOLS = [tool("list_events", "List the events of the coming days.", days={"type": "integer"})]
LEAK = '<tool_call>\n{"name": "list_events", "arguments": {"days": 7}}\n</tool_call>'
HALF = '{"days": 7, "note": "On Monday we'
LONG = " ".join(f"Visitor {number} signed in at the desk." for number in range(2000))


def pair(response, *messages, **request):
    body = {"model": "m", "messages": list(messages or [ASK]), "tools": TOOLS, **request}
    return {"request": body, "response": response}


def chat(message, finish="stop", **usage):
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def blamed(tmp_path, *log, **more):
    return [(each["rule"], each["blame"]) for each in audit(tmp_path, *log, **more)["findings"]]


def calls_by_blame(output):
    return {row["blame"]: row["calls"] for row in output["by_blame"] if row["calls"]}


def events(*data):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in data)


THINKING = "They may mean seven days, or"
CUT_IN_THOUGHT = {
    "chat": chat({"content": "", "reasoning_content": THINKING}, "length", completion_tokens=64),
    "tags": chat({"content": f"<think>{THINKING}"}, "length"),
    "stream": events({"choices": [{"delta": {"reasoning": THINKING}}]}, {"choices": [{"finish_reason": "length"}]}),
    "responses": {
        "object": "response",
        "incomplete_details": {"reason": "max_output_tokens"},
        "output": [{"type": "reasoning", "summary": []}],
    },
    "anthropic": {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": THINKING}],
        "stop_reason": "max_tokens",
    },
    "anthropic stream": events(
        {"type": "message_start", "message": {"role": "assistant", "content": []}},
        {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}, "usage": {"output_tokens": 64}},
    ),
    "gemini": {"candidates": [{"finishReason": "MAX_TOKENS"}], "usageMetadata": {"thoughtsTokenCount": 63}},
    "ollama": {
        "message": {"role": "assistant", "content": "", "thinking": THINKING},
        "done": True,
        "done_reason": "length",
    },
    "bedrock": {"output": {"message": {"role": "assistant", "content": []}}, "stopReason": "max_tokens"},
}


@pytest.mark.parametrize("form", CUT_IN_THOUGHT)
def test_a_limit_that_thinking_used_up_is_the_harnesss_fault_in_every_form(tmp_path, form):
    assert blamed(tmp_path, pair(CUT_IN_THOUGHT[form], max_tokens=64)) == [("cut-reply", "harness")]


@pytest.mark.parametrize(
    ("limit", "blame"),
    [
        ({"max_tokens": 64}, "harness"),
        ({"options": {"num_predict": 64}}, "harness"),
        ({"max_tokens": 900}, "server"),
        ({}, "server"),
    ],
)
def test_a_cut_call_is_the_fault_of_whoever_set_the_limit(tmp_path, limit, blame):
    half = call("list_events", HALF, "a")
    first = pair(chat(half, "length", completion_tokens=64), **limit)
    output = audit(tmp_path, first, pair(chat(said("Sorry.")), ASK, half, result("a", "Error: invalid JSON"), **limit))
    assert [(each["rule"], each["blame"]) for each in output["findings"]] == [("cut-reply", blame)]
    assert (calls_by_blame(output), output["outcomes"]["malformed"]) == ({blame: 1}, 1)


def test_half_a_call_in_the_text_is_no_leak_when_the_reply_was_cut(tmp_path):
    assert blamed(tmp_path, pair(chat(said(LEAK[:-20]), "length"), max_tokens=9)) == [("cut-reply", "harness")]


def test_a_transcript_shows_the_cut_but_not_who_made_it(tmp_path):
    half = call("list_events", HALF, "a") | {"finish_reason": "length"}
    assert blamed(tmp_path, ASK, half, result("a", "Error: invalid JSON")) == [("cut-reply", None)]


def test_a_cut_answer_a_whole_call_and_a_ping_are_no_cut_reply(tmp_path):
    assert blamed(tmp_path, pair(chat(said("On Monday we"), "length"), max_tokens=3)) == []
    assert blamed(tmp_path, pair(chat(said(""), "length"), max_tokens=1)) == []
    whole, answer = did("list_events", arguments={"days": 7})
    assert blamed(tmp_path, pair(chat(whole, "length")), pair(chat(said("Done.")), ASK, whole, answer)) == []


@pytest.mark.parametrize(
    "response",
    [
        chat(said("Hello!"), prompt_tokens=4096),
        {"role": "assistant", "content": "Hello!", "usage": {"input_tokens": 96, "cache_read_input_tokens": 4000}},
        {"candidates": [{"content": {"parts": [{"text": "Hello!"}]}}], "usageMetadata": {"promptTokenCount": 4096}},
        {"message": said("Hello!"), "done": True, "prompt_eval_count": 4096},
    ],
)
def test_a_count_far_below_what_was_sent_is_the_servers_fault(tmp_path, response):
    assert blamed(tmp_path, pair(response, user(LONG))) == [("cut-prompt", "server")]


def test_a_count_that_leaves_out_just_the_tools_points_at_the_template(tmp_path):
    tools = [tool(f"tool_{name}", f"Look in the {name} ledger, and give each of its rows in order.") for name in "abc"]
    [finding] = audit(
        tmp_path, pair(chat(said("Hi."), prompt_tokens=25), tools=tools), options=["--select", "cut-prompt"]
    )["findings"]
    assert "chat template" in finding["help"]


IMAGE = [{"type": "image_url", "image_url": {"url": "data:image/png;base64," + "Ab3/" * 50_000}}]


@pytest.mark.parametrize(
    "record",
    [
        pair(chat(said("Hi."), prompt_tokens=17_000), user(LONG)),
        pair(chat(said("Hi."), prompt_tokens=0), user(LONG)),
        pair(chat(said("Hi."), prompt_tokens=300), user(IMAGE)),
        pair(chat(said("Hi."), prompt_tokens=300), user("=" * 9000 + " " * 9000)),
        pair(chat(said("Hi."), prompt_tokens=12, cache_read_input_tokens=17_000), user(LONG)),
        pair(chat(said("Hi."), prompt_tokens=4096), user(LONG), truncation="auto"),
        pair({"message": said("Hi."), "done": True, "prompt_eval_count": 30}, user(LONG)),
    ],
    ids=["whole", "no count", "image", "long tokens", "cache", "asked for", "ollama's cache"],
)
def test_a_low_count_with_another_cause_is_no_cut_prompt(tmp_path, record):
    assert blamed(tmp_path, record) == []


@pytest.mark.parametrize(
    ("words", "blame"),
    [
        ("This model's maximum context length is 8192 tokens.", "harness"),
        ("prompt is too long: 210000 tokens > 200000 maximum", "harness"),
        ("The input token count (9) exceeds the maximum number of tokens allowed (8).", "harness"),
        ("gemma3:4b does not support tools", "harness"),
        ("Invalid 'tools': array too long.", "harness"),
        ("tools.0.custom.name: String should match pattern", "harness"),
        ("No tool output found for function call a.", "harness"),
        ('"auto" tool choice requires --enable-auto-tool-choice', "server"),
        ("Rate limit reached: too many tokens a minute.", None),
        ("Invalid API key.", None),
    ],
)
def test_a_refusal_is_read_wherever_the_log_has_it(tmp_path, words, blame):
    request, error = pair(None)["request"], {"error": {"message": words}}
    for log in ([pair(error)], [pair(json.dumps(error))], [{"request": request, "error": words}], [request, error]):
        assert blamed(tmp_path, *log) == ([("refused-request", blame)] if blame else [])


def echoed(sent_back, outcome="Error: invalid JSON in arguments", name="list_events"):
    written = call("list_events", {"days": 7, "path": "a.md"}, "a")
    return pair(chat(written)), pair(chat(said("Hm.")), ASK, call(name, sent_back, "a"), result("a", outcome))


@pytest.mark.parametrize(
    "log",
    [
        echoed('{"days": 7}{"days": 7}'),
        echoed({}, "Error: missing required argument"),
        echoed({"days": 77, "path": "a.md"}, "Error: too far"),
        echoed({"days": 7, "path": "a.md"}, "Unknown tool: list_eventslist_events", "list_eventslist_events"),
    ],
)
def test_a_call_that_differs_in_the_next_request_is_the_harnesss_fault(tmp_path, log):
    output = audit(tmp_path, *log)
    assert [(each["rule"], each["blame"], each["severity"]) for each in output["findings"]] == [
        ("mangled-call", "harness", "error")
    ]
    assert calls_by_blame(output) == {"harness": 1}


@pytest.mark.parametrize("same", [{"path": "/home/a.md", "days": "7"}, {"days": 7, "path": "a.md", "limit": 5}])
def test_what_a_harness_may_fairly_do_to_arguments_is_no_damage(tmp_path, same):
    assert blamed(tmp_path, *echoed(same, "Nothing is on.")) == []


def test_control_tokens_are_the_servers_fault_and_no_rejected_call(tmp_path):
    name = "list_events<|channel|>commentary"
    assert blamed(tmp_path, ASK, did(name, f"Unknown tool: {name}")) == [("mangled-call", "server")]
    assert blamed(tmp_path, ASK, did("list_events", "Error: bad JSON", "{}</tool_call>")) == [
        ("mangled-call", "server")
    ]


def test_doubled_arguments_are_the_servers_only_if_its_response_has_them(tmp_path):
    run = ASK, did("list_events", "Error: bad JSON", "{}{}"), said("Sorry.")
    assert blamed(tmp_path, *run) == [("mangled-call", None)]
    assert blamed(tmp_path, pairs(*run, tools=TOOLS)) == [("mangled-call", "server")]


def test_two_streamed_calls_with_one_index_are_not_doubled(tmp_path):
    deltas = [{"tool_calls": call("list_events", {"days": 7}, name)["tool_calls"]} for name in "ab"]
    output = audit(
        tmp_path,
        pair(events(*({"choices": [{"delta": each}]} for each in deltas))),
        options=["--select", "mangled-call"],
    )
    assert (output["findings"], output["outcomes"]["unanswered"]) == ([], 2)


@pytest.mark.parametrize(
    ("message", "tools", "blame"),
    [
        (said(LEAK), TOOLS, "server"),
        (said("") | {"reasoning_content": f"I should look.\n{LEAK}"}, TOOLS, "server"),
        (said(LEAK.replace('"days"', "days")), TOOLS, "model"),
        (said(LEAK), [], "harness"),
        (said(LEAK.replace("list_events", "made_up")), TOOLS, None),
        (said('<function_calls><invoke name="list_events"><parameter name="days">7</invoke>'), TOOLS, None),
    ],
)
def test_a_leak_is_the_fault_of_whoever_could_have_avoided_it(tmp_path, message, tools, blame):
    assert blamed(tmp_path, pair(chat(message), tools=tools)) == [("leaked-call", blame)]


def test_a_call_in_thoughts_is_no_leak_when_the_reply_goes_on(tmp_path):
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": LEAK}]}
    assert blamed(tmp_path, ASK, did("list_events"), thought) == [("leaked-call", "server")]
    assert blamed(tmp_path, ASK, thought, said("Nothing is on.")) == []
    assert blamed(tmp_path, ASK, thought, did("list_events")) == []


def test_a_call_that_the_server_calls_malformed_is_the_models_fault(tmp_path):
    assert blamed(tmp_path, pair({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})) == [
        ("leaked-call", "model")
    ]


def test_the_model_is_blamed_only_where_the_log_shows_its_output(tmp_path):
    run = (
        ASK,
        did("list_events", "Error: bad JSON", "{days"),
        did("list_events", "Error: missing required argument", {"d": 1}),
    )
    history = {"model": "m", "messages": [ASK, *run[1], *run[2]], "tools": TOOLS}
    assert calls_by_blame(audit(tmp_path, pairs(*run, said("Sorry."), tools=TOOLS))) == {"model": 2}
    assert calls_by_blame(audit(tmp_path, *run)) == {"model": 1, None: 1}
    assert calls_by_blame(audit(tmp_path, history)) == {None: 2}


def test_a_refused_name_is_the_models_fault_only_if_it_made_it_up(tmp_path):
    run = ASK, did("find_order", "Unknown tool: find_order"), said("Sorry.")
    only = ["--select", "rejected-call"]
    assert blamed(tmp_path, *run) == [("rejected-call", None)]
    assert blamed(tmp_path, pairs(*run, tools=TOOLS)) == [("rejected-call", "model")]
    told = audit(tmp_path, pairs(system("Call `find_order` first."), *run, tools=TOOLS), options=only)
    assert (told["findings"][0]["blame"], calls_by_blame(told)) == ("harness", {"harness": 1})


def test_the_counts_by_blame_cover_every_fault_and_follow_the_focus(tmp_path):
    log = (
        session("a", did("go", "Error: down"), did("go", "Error: bad JSON", "{x")),
        session("b", did("no", "Unknown tool: no")),
    )
    assert calls_by_blame(audit(tmp_path, *log)) == {"environment": 1, None: 2}
    assert calls_by_blame(audit(tmp_path, *log, options=["--session", "a"])) == {"environment": 1, None: 1}


ORDER = system("Call `list_events` before you answer.")


def test_a_prompt_that_orders_a_tool_in_a_request_with_none_is_the_harnesss_fault(tmp_path):
    assert blamed(tmp_path, pairs(ORDER, ASK, said("I can't."))) == [("unknown-tool", "harness")]


@pytest.mark.parametrize(
    "log",
    [
        pairs(ORDER, ASK, did("list_events"), said("Nothing.")),
        [*pairs(ORDER, ASK, said("Hm."), tools=TOOLS), *pairs(ORDER, user("Sum up."), said("Nothing."))],
        pairs(system(ORDER["content"] + " Write `Action: NAME`."), ASK, said("Hm.")),
        [each | {"is_partial": True} for each in pairs(ORDER, ASK, said("Hm."))],
    ],
    ids=["the logger leaves tools out", "a last turn", "calls as text", "a trace without tools"],
)
def test_a_request_may_rightly_have_no_tools(tmp_path, log):
    assert blamed(tmp_path, log) == []


def with_step(description, other="Give what is in stock."):
    return [tool("check_stock", other), tool("hold_stock"), tool("place_order", f"Order a part. {description}")]


def skips(tmp_path, tools, *run):
    return blamed(tmp_path, pairs(ASK, *run, said("Done."), tools=tools), options=["--select", "skipped-step"])


@pytest.mark.parametrize(
    "tools",
    [
        with_step("Call this after `check_stock`."),
        with_step("Call check_stock first."),
        with_step("IMPORTANT: You must call the `check_stock` tool before using this tool."),
        with_step("Must be called only after check_stock() or hold_stock()."),
        with_step("Requires check_stock to be called first."),
        with_step("请先调用 check_stock。"),
        with_step("", "Give what is in stock. Always call this before `place_order`."),
    ],
)
def test_a_step_that_a_description_demands_must_come_first(tmp_path, tools):
    assert skips(tmp_path, tools, did("place_order"), did("check_stock")) == [("skipped-step", "model")]
    assert skips(tmp_path, tools, did("check_stock"), did("place_order")) == []


@pytest.mark.parametrize(
    "description",
    [
        "Call `check_stock` first if you don't have the number.",
        "You may call `check_stock` first.",
        "Do not call `check_stock` first.",
        "Call `check_stock` after this.",
        "Call `log_in` first.",
    ],
)
def test_a_sentence_that_leaves_a_choice_or_names_no_tool_demands_nothing(tmp_path, description):
    assert skips(tmp_path, with_step(description), did("place_order")) == []


def test_the_step_may_have_been_made_out_of_sight(tmp_path):
    tools = with_step("Call `check_stock` first.")
    assert skips(tmp_path, tools, user("[CONTEXT SUMMARY] You have seen the stock."), did("place_order")) == []
    assert skips(tmp_path, tools, did("delegate_task"), did("place_order")) == []


@pytest.mark.parametrize(
    "odd", [[], "text", 7, {"choices": [7]}, {"usage": {"prompt_tokens": "many"}, "stop_reason": []}]
)
def test_a_response_of_an_odd_shape_is_no_crash(tmp_path, odd):
    assert audit(tmp_path, pairs(ASK, said("Hm."), tools=TOOLS), pair(odd)).get("failures", []) == []


def test_a_database_row_shows_that_its_reply_was_cut(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.db")) as store, store:
        store.execute("CREATE TABLE messages (session_id, role, content, tool_call_id, tool_calls, finish_reason)")
        half = json.dumps(call("list_events", HALF, "a")["tool_calls"])
        rows = [("s", "assistant", "", None, half, "length"), ("s", "tool", "Error: bad JSON", "a", None, None)]
        store.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", rows)
    output = audit_file(tmp_path, (tmp_path / "state.db").read_bytes(), name="state.db")
    assert [each["rule"] for each in output["findings"]] == ["cut-reply"]
