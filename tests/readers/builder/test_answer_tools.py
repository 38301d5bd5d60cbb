"""A harness may have the model pick its calls in a structured answer, whose model is made at run time."""

import pytest

from support import flagged, role, tool_names

APP = """
import pickle
from typing import Optional, Union
from langchain_openai import ChatOpenAI
from openai import OpenAI
from pydantic import BaseModel, Field, create_model

class Blend(BaseModel):
    blend: str

ABOUT = {{"brew_tea": "Make one pot of tea.", "weigh_leaves": "Put the leaves on the scales."}}
calls = [create_model(name, **{{name: (Blend, Field(description=text))}}) for name, text in ABOUT.items()]
Answer = {answer}
messages = [{{"role": "system", "content": "Call the `brew_tea` tool. Then call the `ring_till` tool."}}]
{call}
"""
UNION = "create_model('Answer', thought=(str, ...), steps=(list[Union[tuple(calls)]], ...))"
CALLS = [
    "OpenAI().chat.completions.parse(model='gpt-4.1', messages=messages, response_format=Answer)",
    "ChatOpenAI(model='gpt-4.1').with_structured_output(Answer).invoke(messages)",
]


def app(answer, call=CALLS[0]):
    return {"app.py": APP.format(answer=answer, call=call)}


@pytest.mark.parametrize("call", CALLS)
def test_a_union_of_one_field_models_is_a_list_of_tools(tmp_path, call):
    found = role(tmp_path, app(UNION, call))
    assert tool_names(found) == ["brew_tea", "weigh_leaves"]
    assert found.offers[0].tool.description.flat == "Make one pot of tea."
    assert flagged(tmp_path, app(UNION, call)) == [("unknown-tool", "ring_till")]


def test_a_field_of_a_made_model_is_no_missing_tool(tmp_path):
    files = app("create_model('Answer', brew_tea=(Optional[Blend], None))")
    assert tool_names(role(tmp_path, files)) == []
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")]


@pytest.mark.parametrize("answer", ["pickle.load(file)", "create_model('Answer', **pickle.load(file))"])
def test_an_unknown_answer_may_hold_tools(tmp_path, answer):
    assert not role(tmp_path, app(answer)).is_complete
