"""`model`, `context` and `template`."""

import pytest

from live.probe.mocks import CHAT, as_json, calls, error, says
from live.probe.projects import PASSED, TOOLS, UNDECIDED, agent, shop, verdict

KNOWN = ["llama.cpp", "ollama", "vllm"]
LONG = shop(prompt="word " * 600)


def refusing_tools(status, message):
    return lambda seen: seen.path == CHAT and "tools" in seen.body and error(status, message)


@pytest.mark.parametrize("kind", KNOWN)
def test_a_sound_server_passes_every_check(serve, checks, kind):
    found = checks(serve(kind))
    assert list(found) == ["model", "context", "template", "first-call", "second-call", "streamed-call", "thinking"]
    assert {verdict(check) for check in found.values()} == {PASSED}


@pytest.mark.parametrize("kind", ["ollama", "vllm", "other"])
def test_a_missing_model_fails_and_nothing_else_is_tried(serve, checks, kind):
    found = checks(serve(kind, models=("large", "small-2")))
    model = found.pop("model")
    assert verdict(model) == (False, "environment")
    assert "lists `small-2`, `large`" in model["detail"]
    assert {verdict(check) for check in found.values()} == {UNDECIDED}


def test_an_ollama_with_no_model_at_all(serve, checks):
    assert "lists no model" in checks(serve("ollama", models=()))["model"]["detail"]


def test_a_refusal_in_other_words_counts_if_it_names_the_unlisted_model(serve, checks):
    server = serve("other", models=("large",), intercept=lambda seen: seen.body and error(400, "small is retired"))
    assert verdict(checks(server)["model"]) == (False, "environment")


@pytest.mark.parametrize(
    ("kind", "written", "served"),
    [
        ("ollama", "ollama_chat/Small", "small:latest"),
        ("vllm", "hosted_vllm/acme/small", "acme/small"),
        ("vllm", "openai/gpt-oss-20b", "openai/gpt-oss-20b"),
        ("other", "litellm/openai/small", "small"),
    ],
)
def test_a_model_is_found_under_a_frameworks_spelling(serve, checks, kind, written, served):
    server = serve(kind, models=("other", served))
    assert verdict(checks(server, files=shop(model=written))["model"]) == PASSED
    assert {body["model"] for body in server.chats} == {served}


def test_an_unknown_prefix_may_be_a_providers(serve, checks):
    found = checks(serve("other"), files=shop(model="acme/small"))
    assert (verdict(found["model"]), verdict(found["first-call"])) == (UNDECIDED, PASSED)


def test_llama_cpp_answers_to_a_name_that_it_does_not_list(serve, checks):
    found = checks(serve(models=("weights.gguf",)))
    assert (verdict(found["model"]), verdict(found["first-call"])) == (UNDECIDED, PASSED)


def test_without_a_list_each_spelling_is_tried(serve, checks):
    server = serve("other", intercept=lambda seen: seen.path == "/v1/models" and error(403, "not for this key"))
    found = checks(server, files=shop(model="openai/small"))
    assert (verdict(found["model"]), verdict(found["first-call"])) == (UNDECIDED, PASSED)


def test_a_role_with_no_known_model_gets_the_only_one_or_must_be_given_one(serve, checks):
    files = {"agent.py": agent().replace("model='small'", "model=question.model")}
    assert verdict(checks(serve("vllm"), files=files)["first-call"]) == PASSED
    several = serve("vllm", models=("small", "large"))
    assert "--model" in checks(several, files=files)["model"]["help"]
    assert several.chats == []
    assert verdict(checks(several, "--model", "large", files=files)["model"]) == PASSED


@pytest.mark.parametrize("kind", KNOWN)
def test_the_count_is_the_servers_own(serve, checks, kind):
    server = serve(kind, context=2000)
    assert checks(server)["context"]["measured"] == {"prompt_tokens": server.tokens(server.chats[0]), "context": 2000}


@pytest.mark.parametrize("kind", [*KNOWN, "other"])
def test_a_request_that_is_refused_or_cut_for_its_length_fails(serve, checks, kind):
    found = checks(serve(kind, context=512), files=LONG)
    assert verdict(found["context"]) == (False, "server")
    assert verdict(found["template"]) == verdict(found["first-call"]) == UNDECIDED


@pytest.mark.parametrize("kind", KNOWN)
def test_a_request_that_just_fits_passes_and_its_replies_are_kept_short(serve, checks, kind):
    found = checks(serve(kind, context=800), files=LONG)
    assert verdict(found["context"]) == verdict(found["second-call"]) == PASSED
    assert "little for replies" in found["context"]["help"]


def test_an_unknown_server_has_a_count_but_no_context(serve, checks):
    context = checks(serve("other"))["context"]
    assert verdict(context) == UNDECIDED
    assert context["measured"]["prompt_tokens"] and "did not report its context" in context["detail"]


def test_ollama_is_not_blamed_when_the_role_sets_its_own_context(serve, checks):
    source = f"import ollama\nollama.chat(model='small', messages=[{{'role': 'system', 'content': {'word ' * 600!r}}}],"
    files = {"agent.py": f"{source} tools={TOOLS!r}, options={{'num_ctx': 8192}})"}
    assert verdict(checks(serve("ollama", context=512), files=files)["context"]) == UNDECIDED


def test_a_config_that_promises_more_context_is_pointed_out(serve, checks):
    context = checks(serve(), files=shop() | {"toolint.toml": "context = 32768"})["context"]
    assert verdict(context) == PASSED
    assert "32,768" in context["help"]


@pytest.mark.parametrize("kind", [*KNOWN, "other"])
def test_a_template_that_drops_tools_fails_even_if_the_prompt_names_them(serve, checks, kind):
    server = serve(kind, keeps_tools=False, answer=lambda _: says("Hello."))
    found = checks(server, files=shop(prompt="Use find_order and refund_order."))
    assert verdict(found["template"]) == (False, "server")
    assert (verdict(found["first-call"]), verdict(found["thinking"])) == (UNDECIDED, PASSED)


def test_an_unknown_server_passes_by_its_counts(serve, checks):
    assert verdict(checks(serve("other"))["template"]) == PASSED


@pytest.mark.parametrize("counts", [lambda _: None, lambda _: 0, lambda _: 10])
def test_counts_that_are_missing_or_made_up_prove_nothing(serve, checks, counts):
    found = checks(serve("other", counts=counts, answer=lambda _: says("Hello.")))
    assert verdict(found["context"]) == verdict(found["template"]) == verdict(found["first-call"]) == UNDECIDED


def test_a_gateway_that_counts_only_messages_is_not_blamed(serve, checks):
    found = checks(serve("other", keeps_tools=False, answer=lambda _: calls()))
    assert (verdict(found["template"]), verdict(found["first-call"])) == (UNDECIDED, PASSED)


def test_a_vllm_whose_tokenizer_ignores_tools_is_not_blamed(serve, checks):
    server = serve("vllm", intercept=lambda seen: seen.path == "/tokenize" and as_json({"count": 20}))
    found = checks(server)
    assert verdict(found["template"]) == PASSED
    assert found["context"]["measured"]["prompt_tokens"] == server.tokens(server.chats[0])


@pytest.mark.parametrize(
    ("kind", "status", "message", "remedy"),
    [
        ("llama.cpp", 500, "tools param requires --jinja flag", "--jinja"),
        ("ollama", 400, "registry.ollama.ai/library/small:latest does not support tools", "Modelfile"),
        ("vllm", 400, '"auto" tool choice requires --enable-auto-tool-choice', "--tool-call-parser"),
    ],
)
def test_refused_tools_fail_with_that_servers_remedy(serve, checks, kind, status, message, remedy):
    found = checks(serve(kind, intercept=refusing_tools(status, message)))
    assert verdict(found["template"]) == verdict(found["first-call"]) == (False, "server")
    assert remedy in found["template"]["help"]
    assert verdict(found["thinking"]) == PASSED


@pytest.mark.parametrize("choice", ["required", {"type": "function", "function": {"name": "find_order"}}])
def test_a_role_that_forces_a_call_needs_no_parser_on_vllm(serve, checks, choice):
    def without_parser(seen):
        if seen.path == CHAT and ("tools" in seen.body) != (seen.body.get("tool_choice") == choice):
            return error(400, '"auto" tool choice requires --enable-auto-tool-choice')
        return None

    found = checks(serve("vllm", intercept=without_parser), files=shop(tool_choice=choice))
    assert {verdict(check) for check in found.values()} == {PASSED}


def test_a_framework_that_expects_the_refusal_is_not_failed(serve, checks):
    source = """
    from crewai import LLM, Agent
    from crewai.tools import tool

    @tool("find_order")
    def find_order(order_id: str):
        "Finds an order."

    llm = LLM(model="small", base_url="http://localhost:11434/v1")
    Agent(role="support", goal="Help.", backstory="A clerk.", llm=llm, tools=[find_order])
    """
    server = serve("ollama", intercept=refusing_tools(400, "small does not support tools"))
    found = checks(server, files={"agent.py": source})
    assert verdict(found["template"]) == verdict(found["first-call"]) == UNDECIDED
    assert "expects that" in found["template"]["detail"]


@pytest.mark.parametrize("junk", [[], "text", 7, {"prompt": 1, "tokens": 2, "count": "3", "models": [4]}])
@pytest.mark.parametrize("kind", KNOWN)
def test_junk_from_a_servers_own_endpoints_fails_nothing(serve, checks, kind, junk):
    found = checks(serve(kind, intercept=lambda seen: not seen.path.startswith("/v1") and as_json(junk)))
    assert False not in {check["passed"] for check in found.values()}
    assert verdict(found["second-call"]) == PASSED
