from typing import Literal

import anthropic
import boto3
import litellm
import ollama
import openai
from google import genai
from google.genai import types
from pydantic import BaseModel

RULES = "You help travellers."
MESSAGES = [{"role": "system", "content": RULES}, {"role": "user", "content": "Hello."}]
STATION = {"type": "object", "properties": {"station": {"type": "string"}}, "required": ["station"]}
BOARDS = [
    {"name": f"list_{kind}", "description": f"List the next {kind} at a station.", "parameters": STATION}
    for kind in ("arrivals", "departures")
]
CHAT_TOOLS = [{"type": "function", "function": board} for board in BOARDS]


class Refund(BaseModel):
    """Refund an unused ticket."""

    ticket: str
    reason: str = ""


def reserve_seat(train: str, coach: int | None, side: Literal["window", "aisle"] = "window") -> str:
    """Reserve a seat on a train.

    It is free with a first-class ticket.

    Args:
        train: The train's number.
        coach: Any coach if there is none.

    Returns:
        The seat.
    """
    return "Seat 41."


class LostProperty:
    def report_loss(self, item: str, train: str | None = None) -> str:
        """Report an item that was left on a train."""
        return "It is reported."


def openai_chat():
    tools = [*CHAT_TOOLS, openai.pydantic_function_tool(Refund)]
    openai.OpenAI().chat.completions.create(model="gpt-4.1", messages=MESSAGES, tools=tools)


def openai_responses():
    tools = [{"type": "function", **board} for board in BOARDS] + [{"type": "web_search"}]
    openai.OpenAI().responses.create(model="gpt-4.1", instructions=RULES, input="Hello.", tools=tools)


def anthropic_runner():
    anthropic.Anthropic().beta.messages.tool_runner(
        model="claude-sonnet-4-6", max_tokens=99, messages=MESSAGES[1:], tools=[anthropic.beta_tool(reserve_seat)]
    ).until_done()


def gemini_functions():
    config = types.GenerateContentConfig(system_instruction=RULES, tools=[reserve_seat])
    config.tools.append(LostProperty().report_loss)
    client = genai.Client()
    client.models.generate_content(model="gemini-2.5-flash", contents="Hello.", config=config)


def gemini_chat():
    fare = types.FunctionDeclaration(
        name="quote_fare",
        description="Quote the fare to a station.",
        parameters=types.Schema(type=types.Type.OBJECT, properties={"to": types.Schema(type=types.Type.STRING)}),
    )
    tools = [types.Tool(function_declarations=[fare, *BOARDS]), {"google_search": {}}]
    client = genai.Client()
    chat = client.chats.create(model="gemini-2.5-flash", config={"tools": [reserve_seat]})
    chat.send_message("Hello.", config={"system_instruction": RULES, "tools": tools})


def bedrock():
    specs = [
        {"toolSpec": {"name": each["name"], "description": each["description"], "inputSchema": {"json": STATION}}}
        for each in BOARDS
    ]
    request = {"modelId": "amazon.nova-pro-v1:0", "system": [{"text": RULES}]}
    request["toolConfig"] = {"tools": [*specs, {"cachePoint": {"type": "default"}}]}
    client = boto3.client("bedrock-runtime", region_name="us-east-1")
    client.converse(messages=[{"role": "user", "content": [{"text": "Hello."}]}], **request)


def litellm_to_anthropic():
    litellm.completion("anthropic/claude-sonnet-4-6", MESSAGES, tools=CHAT_TOOLS[:1])


def ollama_chat():
    tools = [reserve_seat, LostProperty().report_loss, CHAT_TOOLS[1], ollama.web_search]
    ollama.Client().chat("qwen3", MESSAGES, tools=tools)
