import pytest

from sources import reader, results, signatures, tool
from support import prompt, roles

read = reader("""
    import os, anthropic, openai, vendor
    from pydantic import BaseModel
    gpt, claude = openai.OpenAI(), anthropic.Anthropic()
    SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]}
    FUNCTION = {"name": "find", "description": "Finds.", "parameters": SCHEMA}
    CHAT = {"type": "function", "function": FUNCTION}
    SYSTEM = [{"role": "system", "content": "Help."}]
    class Ticket(BaseModel):
        rank: int = 1
    def find(q):
        return "Nothing was found."
""")
CHAT = "gpt.chat.completions.create(model='m', messages=SYSTEM, {})"
RESPONSES = "gpt.responses.create(model='m', instructions='Help.', {})"
ANTHROPIC = "claude.messages.create(model='m', system=[dict(type='text', text='Help.')], {})"


@pytest.mark.parametrize(
    ("call", "arguments", "expected"),
    [
        (CHAT, "tools=[CHAT]", "find(q*)"),
        (CHAT, "functions=[FUNCTION]", "find(q*)"),
        (CHAT, "tools=[openai.pydantic_function_tool(Ticket)]", "Ticket(rank*)"),
        (CHAT, "tools=[CHAT] if os.getenv('X') else openai.NOT_GIVEN", "find(q*)?"),
        (CHAT, "**{'tools': [CHAT]}", "find(q*)"),
        (CHAT, "**({'tools': [CHAT]} if os.getenv('X') else {})", "find(q*)?"),
        (CHAT, "extra_body={'tools': [CHAT]}", "find(q*)"),
        (CHAT, "tools=[CHAT], extra_body={'top_k': 1}", "find(q*)"),
        (CHAT, "web_search_options={}", "web_search()"),
        (CHAT, "", ""),
        (RESPONSES, "tools=[{'type': 'function', **FUNCTION}, {'type': 'web_search'}]", "find(q*) web_search()"),
        (ANTHROPIC, "tools=[{'name': 'find', 'input_schema': SCHEMA}]", "find(q*)"),
        (ANTHROPIC, "tools=[{'type': 'bash_20250124', 'name': 'bash'}]", "bash()"),
        (ANTHROPIC, "tools=[anthropic.beta_tool(find)]", "find(q*)"),
        (ANTHROPIC, "tools=[anthropic.beta_tool(find).to_dict()]", "find(q*)"),
    ],
)
def test_tools(tmp_path, call, arguments, expected):
    role = read(tmp_path, call.format(arguments))
    assert (signatures(role), role.is_complete, prompt(role), role.model) == (expected, True, "Help.", "m")


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        (CHAT, "tools=vendor.tools()"),
        (CHAT, "tools=[CHAT, vendor.tool]"),
        (CHAT, "tools=[vendor.Tool(find)]"),
        (CHAT, "tools=[CHAT, vendor.WebSearch()]"),
        (CHAT, "tools=[{'type': 'function', 'function': {'name': os.environ['N']}}]"),
        (CHAT, "**vendor.options()"),
        (CHAT, "extra_body=vendor.options()"),
        (CHAT, "tools=[CHAT], extra_body={'tools': vendor.tools()}"),
        (RESPONSES, "tools=[{'type': 'mcp', 'server_label': 'x'}]"),
        (RESPONSES, "prompt={'id': 'p'}"),
        (ANTHROPIC, "mcp_servers=[{'name': 'x'}]"),
    ],
)
def test_what_is_unknown_leaves_a_gap(tmp_path, call, arguments):
    assert not read(tmp_path, call.format(arguments)).is_complete


def test_an_object_of_an_unknown_class_may_take_its_description_from_an_argument(tmp_path):
    assert tool(read(tmp_path, CHAT.format("tools=[vendor.Tool(find, name='find')]")), "find").description.holes


def test_a_wrapper_that_passes_keywords_on_has_its_callers_tools(tmp_path):
    role = read(tmp_path, f"def ask(**kwargs):\n    return {CHAT.format('**kwargs')}\nask(tools=[CHAT])")
    assert (signatures(role), role.is_complete) == ("find(q*)", True)


def test_a_wrapper_that_nobody_calls_leaves_a_gap(tmp_path):
    assert not read(tmp_path, f"def ask(**kwargs):\n    return {CHAT.format('**kwargs')}").is_complete


def test_a_growing_conversation_is_one_role(tmp_path):
    source = """
        def run(question):
            messages = [*SYSTEM, {"role": "user", "content": f"Answer {question}"}]
            while True:
                reply = gpt.chat.completions.create(model="m", messages=messages, tools=[CHAT]).choices[0].message
                messages.append(reply)
                if not reply.tool_calls:
                    break
                messages.append({"role": "tool", "content": "It ran."})
            return gpt.chat.completions.create(model="m", messages=messages)
    """
    role = read(tmp_path, source)
    assert [(each.kind, each.text.shown()) for each in role.prompts] == [
        ("system", "Help."),
        ("task", "Answer {question}"),
    ]
    assert (signatures(role), role.is_complete) == ("find(q*)", True)
    assert results(role, "find") == {"Nothing was found."}


def test_a_tool_list_that_grows_between_calls_is_not_taken_for_its_first_state(tmp_path):
    source = f"tools = [CHAT]\nwhile input():\n    {CHAT.format('tools=tools')}\n    tools.extend(vendor.tools())"
    assert not read(tmp_path, source).is_complete


def test_calls_written_as_text_leave_a_gap(tmp_path):
    assert not read(tmp_path, "gpt.responses.create(model='m', instructions='Reply with Action: name')").is_complete


def test_a_runner_tool_keeps_headings_of_its_own(tmp_path):
    source = '@anthropic.beta_tool\ndef f(x):\n    """\nSum.\n\nRules:\n    Be brief.\n\nArgs:\n    x: X."""\n'
    role = read(tmp_path, source + "claude.beta.messages.tool_runner(model='m', tools=[f])")
    assert tool(role, "f").description.flat == "Sum.\n\nRules:\n    Be brief."


def test_another_service_with_messages_is_no_role(tmp_path):
    source = "import openai, twilio\ntwilio.Client().messages.create(to='1', body='Hi.')"
    assert roles(tmp_path, {"app.py": source}) == []


@pytest.mark.parametrize(
    ("last", "expected", "is_complete"),
    [("{'name': 'book', 'description': 'Books.'}", {"find", "book"}, True), ("vendor.tool", {"find"}, False)],
)
def test_a_mark_on_the_last_tool_keeps_each_that_may_be_last(tmp_path, last, expected, is_complete):
    source = f"tools = [FUNCTION] + ([{last}] if vendor.is_on() else [])\n"
    source += "tools[-1] = {**tools[-1], 'cache_control': {'type': 'ephemeral'}}\n"
    found = read(tmp_path, source + ANTHROPIC.format("tools=tools"))
    assert ({offer.tool.name for offer in found.offers}, found.is_complete) == (expected, is_complete)


def test_two_rival_tools_of_one_name_have_that_name(tmp_path):
    source = "kit = vendor.Kit(name='find') if os.getenv('X') else vendor.Kit(name='find')\n"
    assert signatures(read(tmp_path, source + CHAT.format("functions=[{'name': kit.name}]"))) == "find()"
