"""A help desk with one prompt and one tool file for each role. It talks to an in-house model gateway."""

import json
import os
from pathlib import Path
from urllib.request import Request, urlopen

from jinja2 import Environment, FileSystemLoader

HERE = Path(__file__).parent
templates = Environment(loader=FileSystemLoader(HERE / "prompts"))


def ask(role: str, customer: dict, question: str) -> dict:
    turn = {
        "briefing": templates.get_template(f"{role}.j2").render(customer=customer),
        "actions": json.loads((HERE / "tools" / f"{role}.json").read_text()),
        "question": question,
    }
    with urlopen(Request(os.environ["GATEWAY_URL"], json.dumps(turn).encode())) as reply:
        return json.load(reply)
