"""Small projects to probe, and a way to compare a check."""

import json

PROMPT = "You answer the customers of a bicycle shop."


def tool(name, /, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": f"Does {name}.", "parameters": parameters}}


TOOLS = [tool("refund_order", order_id={"type": "string"}), tool("find_order", order_id={"type": "string"})]


def saved(model="small", prompt=PROMPT, tools=TOOLS, **fields):
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": "An earlier question."}]
    return json.dumps({"model": model, "messages": messages, "tools": tools, **fields})


def shop(**request):
    return {"support.json": saved(**request)}


def agent(arguments="", client='base_url="http://localhost:8080/v1"', model="small"):
    return f"""
from openai import OpenAI

def support(question):
    messages = [{{"role": "system", "content": {PROMPT!r}}}, {{"role": "user", "content": question}}]
    return OpenAI({client}).chat.completions.create(model={model!r}, messages=messages, tools={TOOLS!r}, {arguments})
"""


def verdict(check):
    return check["passed"], check["blame"]


PASSED, UNDECIDED = (True, None), (None, None)
