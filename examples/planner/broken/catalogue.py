"""The office's 79 tools: five for each of 15 kinds of record, and four more."""

import os

import httpx

BOOKS = ["invoice", "contract", "expense", "shipment", "vendor", "asset", "policy"]
PEOPLE = ["ticket", "meeting", "room", "contact", "project", "timesheet", "survey", "vacancy"]
KINDS = BOOKS + PEOPLE
FIELDS = {
    "id": "The id of the {}, exactly as an earlier search or the user gave it. Never make up an id.",
    "team": "The team that owns the {}, by its short name in the staff directory, such as finance or legal.",
    "title": "A title for the {} of at most eighty characters, which a colleague would recognise in a list.",
    "notes": "Everything else about the {}, in plain sentences. All members of the owning team can read this.",
    "reason": "Why the {} has to change, in one sentence. It is written to the audit trail with your name.",
    "since": "The earliest day on which the {} was last changed, as an ISO 8601 date such as 2031-04-30.",
}
ACTIONS = {
    "find": ("Find every {} that matches a title, newest first, with the id of each.", "title team notes since"),
    "create": ("Create one {} as a draft, and return the id that it was given.", "title team notes reason"),
    "update": ("Change the title or the notes of one {}, and return the new version.", "id title notes reason"),
    "archive": ("Move one {} to the archive, from where only its owner can restore it.", "id team notes reason"),
    "export": ("Export the history of one {} as a spreadsheet, and return its path.", "id team title since"),
}


def schema(name, description, **fields):
    properties = {field: {"type": "string", "description": text} for field, text in fields.items()}
    parameters = {"type": "object", "properties": properties, "required": list(fields)[:1]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def web_search(query: str) -> str:
    """Search the public web, and return the title and address of the best pages."""
    key = os.getenv("WEB_SEARCH_KEY")
    if not key:
        return "Error: WEB_SEARCH_KEY is not set."
    return httpx.get("https://search.example.com", params={"q": query}, headers={"X-Key": key}).text


TOOLS = [
    schema("find_tools", "Load the schemas of more tools.", query="The job to be done, in a few words."),
    schema("recall_decisions", "Read what the office has decided on a topic.", topic="The topic to read about."),
    schema("assign_step", "Hand one step to a worker, and wait for its report.", brief="All that the worker needs."),
    *(
        schema(f"{action}_{kind}", job.format(kind), **{field: FIELDS[field].format(kind) for field in fields.split()})
        for kind in KINDS
        for action, (job, fields) in ACTIONS.items()
    ),
    web_search,
]
