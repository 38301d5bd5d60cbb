import json

import pytest

from support import role


def sent(tmp_path, client="OpenAI()", arguments="model='m'"):
    source = f"import os, httpx\nfrom openai import OpenAI\n{client}.chat.completions.create({arguments}, messages=[])"
    return role(tmp_path, {"app.py": source})


@pytest.mark.parametrize(
    ("url", "is_local"),
    [
        ("http://localhost:8080/v1", True),
        ("http://192.168.1.4:11434/v1", True),
        ("http://llama:8080/v1", True),
        ("https://api.example.com/v1", False),
    ],
)
def test_the_base_url_says_whether_the_model_is_local(tmp_path, url, is_local):
    request = sent(tmp_path, f"OpenAI(base_url=os.getenv('URL', '{url}'))").request
    assert (request.api, request.base_url, request.is_local) == ("openai-chat", url, is_local)


def test_settings_come_from_the_call_and_then_the_client(tmp_path):
    arguments = "model='m', max_tokens=300, extra_body={'options': {'num_ctx': 8192}, 'think': False}"
    request = sent(tmp_path, "OpenAI(timeout=httpx.Timeout(120))", arguments).request
    assert (request.max_output, request.context, request.timeout, request.options["think"]) == (300, 8192, 120, False)
    assert sent(tmp_path, "OpenAI(timeout=120)", "model='m', timeout=5").request.timeout == 5


def test_no_secret_is_kept(tmp_path):
    request = sent(tmp_path, "OpenAI(api_key='hush', base_url='http://me:hush@localhost/v1?key=hush')").request
    assert "hush" not in repr(request)


def test_a_model_with_an_override_is_not_fixed(tmp_path):
    assert sent(tmp_path).request.model_is_fixed
    overridden = sent(tmp_path, arguments="model=os.getenv('MODEL', 'm')")
    assert (overridden.model, overridden.request.model_is_fixed) == ("m", False)


def test_unknown_arguments_leave_the_options_incomplete(tmp_path):
    assert sent(tmp_path).request.options_are_complete
    assert not sent(tmp_path, arguments="model='m', **input()").request.options_are_complete


def test_a_model_object_gives_its_id_its_api_and_its_client(tmp_path):
    source = """
        from agents import Agent, ModelSettings, OpenAIChatCompletionsModel
        from openai import AsyncOpenAI
        model = OpenAIChatCompletionsModel("qwen3", openai_client=AsyncOpenAI(base_url="http://localhost:1/v1"))
        Agent(name="a", model=model, model_settings=ModelSettings(max_tokens=99))
    """
    found = role(tmp_path, {"app.py": source})
    assert (found.model, found.request.api, found.request.is_local) == ("qwen3", "openai-chat", True)
    assert found.request.max_output == 99


def test_a_saved_request_gives_its_settings(tmp_path):
    body = {"model": "m", "messages": [{"role": "system", "content": "Hi."}], "options": {"num_ctx": 2048}}
    assert role(tmp_path, {"request.json": json.dumps(body)}).request.context == 2048
