"""Makes recordings as `toolint record` does, without a server or a command."""

import json
from contextlib import chdir

from support import run, write
from toolint.live.project import project_at
from toolint.live.record.folder import Folder
from toolint.live.record.traffic import Traffic
from toolint.wire.endpoints import endpoint_of


def chat(prompt, tools=None, **settings):
    """A request of Chat Completions. `tools` has a description, or a description and a schema, for each name."""
    functions = [
        {"name": name, "description": given} if isinstance(given, str) else {"name": name, **given}
        for name, given in (tools or {}).items()
    ]
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": "Where is my parcel?"}]
    listed = {"tools": [{"type": "function", "function": each} for each in functions]} if tools else {}
    return {"model": "gpt-4.1", "messages": messages, **listed, **settings}


def record(folder, files, *bodies):
    """The state of each file, by its name."""
    traffic = Traffic([], None)
    for body in bodies:
        traffic.add(endpoint_of("/v1/chat/completions"), body, {})
    with chdir(write(folder, files)):
        outcomes = Folder(folder / "toolint-requests", project_at(folder)).save(traffic.recordings())
    return {each.path.name.partition(".")[0]: each.state for each in outcomes}


def saved(folder):
    return [json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("toolint-requests/*.json"))]


def checked(folder, *arguments, files=None):
    """The JSON of `toolint check`."""
    result = run(folder, "check", "--format", "json", *arguments, files=files or {})
    assert result.exit_code in (0, 1), result.stderr
    return json.loads(result.stdout)


def places(report):
    return [(each["severity"], each["rule"], each["file"], each["line"]) for each in report["findings"]]


def edit(folder, name, old, new):
    text = (folder / name).read_text("utf-8")
    assert old in text
    (folder / name).write_text(text.replace(old, new), "utf-8")
