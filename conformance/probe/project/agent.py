import json
from pathlib import Path

from openai import OpenAI

HERE = Path(__file__).parent
PROMPT = (HERE / "prompt.md").read_text()
TOOLS = json.loads((HERE / "tools.json").read_text())

client = OpenAI(base_url="http://localhost:8080/v1", api_key="none")


def support(question: str):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]
    return client.chat.completions.create(model="smollm2", messages=messages, tools=TOOLS)
