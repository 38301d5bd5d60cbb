"""Bedrock, LiteLLM and Ollama."""

import pytest

from sources import argument_texts, reader, signatures, tool
from support import findings, prompt, roles

HEADER = """
import os, boto3, openai, vendor
import litellm
import ollama
aws = boto3.client("bedrock-runtime")
SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]}
CHAT = {"type": "function", "function": {"name": "find", "description": "Finds.", "parameters": SCHEMA}}
SPEC = {"toolSpec": {"name": "find", "description": "Finds.", "inputSchema": {"json": SCHEMA}}}
SYSTEM = [{"role": "system", "content": "Help."}]
"""
read = reader(HEADER)
CONVERSE = "aws.converse(modelId='m', system=[dict(text='Help.'), dict(cachePoint=dict())], {})"


@pytest.mark.parametrize(
    ("call", "api"),
    [
        (CONVERSE.format("toolConfig={'tools': [SPEC, {'cachePoint': {}}]}"), "bedrock"),
        (
            "aws.converse_stream(**dict(modelId='m', system=[{'text': 'Help.'}], toolConfig={'tools': [SPEC]}))",
            "bedrock",
        ),
        ("litellm.completion('gpt-4.1', SYSTEM, tools=[CHAT])", "openai-chat"),
        ("litellm.acompletion(model='ollama_chat/qwen3', messages=SYSTEM, tools=[CHAT])", "ollama"),
        ("litellm.completion(model='gemini/gemini-2.5-pro', messages=SYSTEM, tools=[CHAT])", None),
        ("litellm.responses(model='openai/gpt-5', instructions='Help.', tools=[CHAT['function']])", "openai-responses"),
        ("litellm.Router([]).completion(model='gpt-4.1', messages=SYSTEM, tools=[CHAT])", None),
        ("ollama.chat('m', SYSTEM, tools=[CHAT])", "ollama"),
        ("ollama.AsyncClient().chat(model='google/m', messages=SYSTEM, tools=[ollama.Tool(**CHAT)])", "ollama"),
        ("def ask(client):\n    client.chat(model='m', messages=SYSTEM, tools=[CHAT])", "ollama"),
        (
            "openai.OpenAI().chat.completions.create(model='anthropic/claude', messages=SYSTEM, tools=[CHAT])",
            "openai-chat",
        ),
    ],
)
def test_calls(tmp_path, call, api):
    role = read(tmp_path, call)
    assert (signatures(role), role.is_complete, prompt(role), role.request.api) == ("find(q*)", True, "Help.", api)


@pytest.mark.parametrize(
    "call",
    [
        CONVERSE.format("toolConfig=vendor.config()"),
        CONVERSE.format("**vendor.options()"),
        CONVERSE.format("promptVariables={}"),
        CONVERSE.format("additionalModelRequestFields={'tools': vendor.tools()}"),
        "litellm.completion('m', SYSTEM, **vendor.options())",
        "litellm.completion('m', SYSTEM, prompt_id='p')",
        "ollama.chat('m', SYSTEM, tools=[vendor.search])",
    ],
)
def test_what_is_unknown_leaves_a_gap(tmp_path, call):
    assert not read(tmp_path, call).is_complete


def test_a_block_of_the_system_prompt_keeps_its_condition(tmp_path):
    source = """
request = {"modelId": "m", "system": [{"text": "Help."}]}
if os.getenv("X"):
    request["toolConfig"] = {"tools": [SPEC]}
if os.getenv("%s"):
    request["system"].append({"text": "Always call the `find` tool first."})
aws.converse(**request)
"""
    for variable, count in (("X", 0), ("Y", 1)):
        found = findings(tmp_path / variable, {"app.py": HEADER + source % variable})
        assert sum(each.rule == "hidden-tool" for each in found) == count


def test_bedrock_takes_only_its_own_wrapper(tmp_path):
    found = findings(tmp_path, {"app.py": HEADER + CONVERSE.format("toolConfig={'tools': [CHAT]}")})
    assert "invalid-schema" in {each.rule for each in found}


def test_ollama_makes_a_tool_of_a_function(tmp_path):
    source = '''
        def book(room: str, note: str | None, nights: int = 1):
            """Books a room.
            Args:
                room: Its number.
            """
        ollama.chat("m", SYSTEM, tools=[book, ollama.web_fetch])
    '''
    role = read(tmp_path, source)
    assert signatures(role) == "book(room*, note, nights*) web_fetch(url*)"
    assert (tool(role, "book").description.flat, argument_texts(role, "book")["room"]) == (
        "Books a room.",
        "Its number.",
    )


def test_ollama_settings(tmp_path):
    call = (
        "ollama.Client('http://gpu:11434', timeout=30).generate('m', 'Go.', system='Help.', options={'num_ctx': 8192})"
    )
    role = read(tmp_path, call)
    assert [each.text.flat for each in role.prompts] == ["Help.", "Go."]
    assert (role.request.context, role.request.timeout, role.request.is_local) == (8192, 30, True)


def test_other_things_that_chat_or_converse_are_no_role(tmp_path):
    source = "import ollama, vendor\nvendor.Client().chat(model='m', messages=[])\nvendor.Bot().converse('Hi.')"
    assert roles(tmp_path, {"app.py": source}) == []


def test_a_dict_of_arguments_is_no_request_of_its_own_once_it_is_sent(tmp_path):
    source = """
SYSTEM = [{"role": "system", "content": "Check facts with `web_search`, and then call `find`."}]
def arguments():
    made = dict(model="gpt-4.1", messages=SYSTEM, tools=[CHAT])
    made["web_search_options"] = {}
    return made
def ask():
    return litellm.completion(**arguments())
"""
    found = roles(tmp_path, {"main.py": HEADER + source})
    assert [[offer.tool.name for offer in role.offers] for role in found] == [["find", "web_search"]]


@pytest.mark.parametrize(("field", "expected"), [("code", []), ("answer", ["publish_chart"])])
def test_a_structured_answer_with_code_may_call_the_functions_of_a_sandbox(tmp_path, field, expected):
    source = f"""
from pydantic import BaseModel
class Step(BaseModel):
    plan: str
    {field}: str
openai.OpenAI().responses.parse(model="m", instructions="You must call publish_chart() last.", text_format=Step)
"""
    found = findings(tmp_path, {"main.py": HEADER + source}, select=["unknown-tool"])
    assert [each.tool for each in found if each.severity.value == "error"] == expected


@pytest.mark.parametrize(("messages", "count"), [("SYSTEM", 1), ("[{'role': 'system', 'content': 'Sum up.'}]", 2)])
def test_a_closing_call_may_go_through_another_client(tmp_path, messages, count):
    source = f"""{HEADER}
openai.OpenAI().chat.completions.create(model="m", messages=SYSTEM, tools=[CHAT])
litellm.completion("m", {messages})
"""
    assert len(roles(tmp_path, {"app.py": source})) == count
