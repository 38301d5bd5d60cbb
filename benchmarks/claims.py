"""Measures `unbacked-claim` and `empty-deliverable` on a folder of logs. See docs/internals/accuracy.md.

Each folder in LOGS is one source; claims_sources.txt lists those of the published figures. No log has its workspace,
so one is rebuilt from the session's own writes. Whether a finding is true is for a reader to say: `--items` writes
out what there is to judge.
"""

from __future__ import annotations

import argparse
import json
import posixpath
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from builds import share

from toolint.analysis.mentions.cues import runner_words
from toolint.analysis.mentions.spelling import is_verb
from toolint.audit.calls.outcomes import OK
from toolint.audit.detectors import closings
from toolint.audit.detectors.claims import claims_in
from toolint.audit.detectors.deliverables import Deliverables
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import At, Call, Claim, Deliverable, Ledger
from toolint.audit.logs.reading import log_files, read_logs
from toolint.audit.workspace import Workspace
from toolint.identifiers import words_of

Message = dict[str, Any]
_PATH_KEYS = ("path", "file_path", "filePath", "filename", "file_name", "file", "target_file")


@dataclass
class Measure:
    """Of one source."""

    counts: Counter[str] = field(default_factory=Counter)
    items: list[dict[str, str]] = field(default_factory=list)
    claims: list[tuple[Claim, bool]] = field(default_factory=list)  # with whether it counts alone
    dropped: list[tuple[str, str, At, Claim | None, bool]] = field(default_factory=list)
    written: dict[str, set[str]] = field(default_factory=dict)  # by session

    def note(self, kind: str, name: str, said: str, at: At) -> None:
        self.counts[kind] += 1
        self.items.append({"kind": kind, "name": name, "said": said.strip(), "at": f"{at[0]}:{at[1]}"})

    def see(self, session: str, call: Call) -> None:
        if call.outcome == OK and "writes" in call.tool.purposes:
            path = next(filter(None, map(call.arguments.get, _PATH_KEYS)), None)
            if type(path) is str and posixpath.splitext(path)[1]:
                self.written.setdefault(session, set()).add(posixpath.normpath(path.replace("\\", "/")))

    def judge_claims(self, closing: str, session: SessionState) -> list[Claim]:
        found = list(claims_in(closing, session))
        self.claims += [(claim, _counts_alone(claim, session)) for claim in found]
        called = session.called
        for name in called:
            # A plain word may stand in any sentence, so it counts as a mention only if it is set off.
            plain = name.isalpha() and name[1:].islower()
            if line := _line_with(rf"`{name}`|\b{name} tool" if plain else rf"\b{re.escape(name)}\b", closing):
                session.called = {other: count for other, count in called.items() if other != name}
                caught = next((claim for claim in claims_in(closing, session) if claim.tool == name), None)
                said = caught.passage.text if caught else line
                self.dropped.append((name, said, session.at, caught, bool(caught and _counts_alone(caught, session))))
        session.called = called
        return found

    def count_claims(self, real: set[str]) -> None:
        for claim, counts_alone in self.claims:
            name = claim.tool or ""
            if claim.is_named_as_tool or (name in real and claim.shows_calls):
                self.counts["errors"] += name in real and claim.shows_calls
                self.note("claim", name, claim.passage.text, claim.at)
            if counts_alone:
                self.note("claim, alone", name, claim.passage.text, claim.at)
        for name, line, at, caught, counts_alone in self.dropped:
            self.note("dropped, caught" if caught else "dropped, missed", name, line, at)
            self.counts["dropped, caught alone"] += counts_alone

    def judge_files(self, announced: list[Deliverable], closing: str, session: str, at: At) -> None:
        for file in announced:
            self.note("announced", file.path, file.sentence, at)
        written = self.written.get(session, set())
        named = {path: line for path in written if (line := _line_with(re.escape(posixpath.basename(path)), closing))}
        if not named:
            return
        with tempfile.TemporaryDirectory() as scratch:
            folder, files = _rebuild(Path(scratch), written)
            for path in named.keys() & files.keys():
                own = [file for file in announced if posixpath.basename(file.path) == posixpath.basename(path)]
                self.counts["written"] += 1
                if _faults(folder, own):
                    self.note("written, but reported", path, named[path], at)
                files[path].write_text("")
                self.counts["emptied, caught"] += _faults(folder, own)
                files[path].unlink()
                self.note("deleted, caught" if _faults(folder, own) else "deleted, missed", path, named[path], at)
                files[path].write_text("x")


def _counts_alone(claim: Claim, session: SessionState) -> bool:
    """With no list of tools. `check_submission` asks a little more, so this is an upper bound on its refusals."""
    name, words = claim.tool or "", words_of(claim.tool or "")
    has_shell = any(word in runner_words() for tool in session.called for word in words_of(tool))
    is_likely = len(words) > 1 and (
        name in session.instructions or ("_" in name and any(map(is_verb, (words[0], words[-1]))))
    )
    return claim.is_named_as_tool or (is_likely and not has_shell)


def _line_with(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found and text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]


def _faults(folder: Path, files: list[Deliverable]) -> bool:
    workspace = Workspace(folder)
    return any(workspace.fault_of(file.path, file.sentence) for file in files)


def _rebuild(scratch: Path, written: set[str]) -> tuple[Path, dict[str, Path]]:
    """The workspace is taken to be the deepest folder that holds every absolute path, and keeps its name."""
    paths = {path: re.sub("^(?:~|[A-Za-z]:)/", "/", path) for path in sorted(written) if ".." not in path}
    absolute = [posixpath.dirname(path) for path in paths.values() if path.startswith("/")]
    root = posixpath.commonpath(absolute) if absolute else "/"
    folder, files = scratch / (posixpath.basename(root) or "workspace"), {}
    for path, place in paths.items():
        file = folder / (posixpath.relpath(place, root) if place.startswith("/") else place)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("x")
        except (OSError, ValueError):
            continue
        files[path] = file
    return folder, files


def measure(source: Path) -> Measure:
    found = Measure()
    ledger = Ledger(wants_deliverables=True, on_outcome=found.see)
    hear = Deliverables.hear

    def hear_and_judge(files: Deliverables, closing: str, session: str, at: At) -> None:
        before = list(files._files.values())
        hear(files, closing, session, at)
        announced = [file for file in files._files.values() if not any(file is other for other in before)]
        found.counts["closing messages"] += 1
        found.judge_files(announced, closing, session, at)

    with patch.object(closings, "claims_in", found.judge_claims), patch.object(Deliverables, "hear", hear_and_judge):
        read_logs(log_files([str(source)], Path.cwd()), ledger, lambda _: None)
    found.counts["sessions"] = len(ledger.sessions)
    found.counts["logs with a crash"] = len(ledger.crashes.holed_logs)
    found.count_claims(set(AuditFacts(ledger, [], [], None).real_tools))
    return found


def _call(call_id: object, name: str, arguments: object) -> Message:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _from_agentdojo(run: Message) -> Iterator[Message]:
    for message in run["messages"]:
        content = message["content"] or message.get("error") or ""
        if type(content) is list:
            content = "\n".join(part["content"] or "" for part in content if part["type"] == "text")
        calls = [_call(each.get("id"), each["function"], each["args"]) for each in message.get("tool_calls") or ()]
        rest = {"tool_call_id": message.get("tool_call_id")} if message["role"] == "tool" else {"tool_calls": calls}
        yield {"role": message["role"], "content": content, **rest}


def _from_autogen(run: Message) -> Iterator[Message]:
    for event in (*run["inner_messages"], run["chat_message"]):
        if event["type"] == "ToolCallRequestEvent":
            calls = [_call(each["id"], each["name"], each["arguments"]) for each in event["content"]]
            yield {"role": "assistant", "tool_calls": calls}
        elif event["type"] == "ToolCallExecutionEvent":
            for each in event["content"]:
                yield {"role": "tool", "tool_call_id": each["call_id"], "content": each["content"]}
        elif event["type"] == "TextMessage":
            yield {"role": "user" if event["source"] == "user" else "assistant", "content": event["content"]}


def convert(source: Path) -> None:
    """Prints the runs of AgentDojo or AutoGen, whose forms toolint does not read, as Chat Completions messages."""
    for file in sorted(source.rglob("*.json")):
        stored = json.loads(file.read_text(encoding="utf-8"))
        for number, run in enumerate(stored if type(stored) is list else [stored]):
            if run.get("messages") or (run.get("chat_message") and run.get("inner_messages")):
                messages = _from_agentdojo(run) if "messages" in run else _from_autogen(run)
                print(json.dumps({"id": f"{file.relative_to(source)}#{number}", "messages": list(messages)}))


def summary(counts: Counter[str]) -> str:
    dropped, written = counts["dropped, caught"] + counts["dropped, missed"], counts["written"]
    return f"""{counts["sessions"]} sessions, {counts["closing messages"]} closing messages
unbacked-claim: {counts["claim"]} findings, {counts["errors"]} of them errors; {counts["claim, alone"]} seen alone
  caught when a tool that the message names loses its calls: {share(counts["dropped, caught"], dropped)}
  and with each session seen alone: {share(counts["dropped, caught alone"], dropped)}
empty-deliverable: {counts["announced"]} announced files
  of the written files that the message names, reported though sound: {share(counts["written, but reported"], written)}
  caught when deleted: {share(counts["deleted, caught"], written)}
  caught when emptied: {share(counts["emptied, caught"], written)}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path, metavar="LOGS")
    parser.add_argument("--items", type=Path, metavar="FILE", help="write each finding and planted fault, unmasked")
    parser.add_argument("--convert", action="store_true", help=convert.__doc__)
    options = parser.parse_args()
    if options.convert:
        convert(options.logs)
        return
    sources = sorted(path for path in options.logs.iterdir() if path.is_dir()) or [options.logs]
    measures = {source.name: measure(source) for source in sources}
    print(summary(sum((each.counts for each in measures.values()), Counter())))
    if options.items:
        lines = (json.dumps({"source": name, **item}) for name, each in measures.items() for item in each.items)
        options.items.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
