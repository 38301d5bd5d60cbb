import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest

from processes import eventually, has_ended
from recordings import chat, checked, places, saved
from support import run, write
from toolint.live.record.environment import DUMMY_KEY, redirected

posix = pytest.mark.skipif(sys.platform == "win32", reason="process groups")

SEND = f"""
import json, os, sys, urllib.request
def send(body={chat("You help the customers of a shop.")}, path="/chat/completions", **headers):
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + path, json.dumps(body).encode(), headers)
    return urllib.request.urlopen(request).read()
"""


def python(code):
    return "--", sys.executable, "-c", SEND + dedent(code)


def record(folder, *arguments, files=None, env=None):
    return run(folder, "record", *arguments, files=files or {}, env=env)


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
def test_a_harness_in_another_language_gets_its_finding_on_its_own_line(tmp_path, capfd):
    files = {"agent.pl": Path(__file__).with_name("harness.pl").read_bytes()}
    result = record(tmp_path, "perl", "agent.pl", "Fernwood", "--to", "ignored", files=files)
    assert (result.exit_code, result.stdout, capfd.readouterr().out) == (0, "", "Done.\n")
    assert "1 tool, spelt in `agent.pl`" in result.stderr
    assert places(checked(tmp_path)) == [("error", "unknown-tool", "agent.pl", 7)]


def test_the_official_clients_need_no_url_and_no_key(tmp_path):
    code = """
        import anthropic, openai
        asked = [{"role": "user", "content": "Hello"}]
        clients = openai.OpenAI(), anthropic.Anthropic()
        assert [client.base_url.host for client in clients] == ["127.0.0.1"] * 2
        clients[0].responses.create(model="a", instructions="Plan the work.", input=asked)
        clients[1].messages.create(model="b", system="Do the work.", messages=asked, max_tokens=9)
    """
    result = record(tmp_path, *python(code), env={"OPENAI_API_KEY": None, "ANTHROPIC_API_KEY": None})
    assert result.exit_code == 0
    assert [(each["api"], each["version"]) for each in saved(tmp_path)] == [("anthropic", 1), ("openai-responses", 1)]


def test_the_exit_code_is_passed_on_and_the_request_is_still_saved(tmp_path):
    assert record(tmp_path, "--to", "saved/here", *python("send(); sys.exit(7)")).exit_code == 7
    assert [path.name for path in (tmp_path / "saved/here").iterdir()] == ["help-customers-shop.recorded.json"]


@pytest.mark.parametrize(
    ("code", "files", "cause"),
    [
        ("", {}, "a base URL of its own"),
        ("sys.exit(3)", {}, "It exited with 3"),
        ("", {".env": "OPENAI_BASE_URL=http://127.0.0.1:9"}, "`.env` sets `OPENAI_BASE_URL`"),
        ("send(path='/embeddings?key=hunter22')", {}, "`POST /v1/embeddings` is no request for a model's reply"),
        ("send([1])", {}, "is no JSON object"),
    ],
)
def test_a_run_without_a_request_says_why(tmp_path, code, files, cause):
    result = record(tmp_path, *python(code), files=files)
    assert (result.exit_code, "sent no request" in result.stderr, cause in result.stderr) == (2, True, True)
    assert "hunter22" not in result.stderr
    assert not (tmp_path / "toolint-requests").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--", "no-such-program"), "`no-such-program` can't be run"),
        (("--upstream", "ftp://127.0.0.1", "true"), "takes a base URL"),
        (("--upstream", "http://me:hunter22@127.0.0.1", "true"), "takes a base URL"),
        (("--upstream", "http://127.0.0.1:port", "true"), "no valid URL"),
        (("--log", "no/folder.jsonl", "true"), "can't be written"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, arguments, message):
    result = record(tmp_path, *arguments)
    assert (result.exit_code, message in result.stderr, "hunter22" in result.stderr) == (2, True, False)


def test_no_secret_and_no_message_of_a_user_is_saved(tmp_path):
    secrets = ["Zq81-of-the-shell", "Yw72-of-the-file", "Xe63-of-a-header", "sk-proj-A1b2C3d4E5f6G7h8I9j0"]
    body = chat(f"You help the customers of a shop. {' and '.join(secrets)}", {"find": f"It uses {secrets[0]}."})
    code = f"send({body}, Authorization='Bearer {secrets[2]}')"
    files, env = {".env": f"SHOP_PASSWORD={secrets[1]}"}, {"SHOP_TOKEN": secrets[0], "XDG_SESSION_CLASS": "customers"}
    result = record(tmp_path, "--log", "run.jsonl", *python(code), files=files, env=env)
    recording, log = json.dumps(saved(tmp_path)), (tmp_path / "run.jsonl").read_text()
    assert [each for each in secrets if each in recording + log + result.stderr] == []
    assert ("parcel" in recording, "parcel" in log, "the customers of" in recording) == (False, True, True)
    assert sys.platform == "win32" or (tmp_path / "run.jsonl").stat().st_mode & 0o077 == 0


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_the_whole_group_and_keeps_what_came(tmp_path, number):
    code = """
        import subprocess, time
        send()
        subprocess.Popen(["sh", "-c", "trap '' INT TERM; echo $$ >pid; sleep 600"])
        time.sleep(600)
    """
    command = [sys.executable, "-m", "toolint", "record", *python(code)]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = subprocess.Popen(command, cwd=write(tmp_path, {}), stderr=subprocess.DEVNULL, preexec_fn=heed)
    assert eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    os.kill(process.pid, number)
    assert (process.wait(30), len(saved(tmp_path))) == (130, 1)
    assert eventually(lambda: has_ended(int((tmp_path / "pid").read_text())))


def test_check_imports_nothing_that_starts_or_connects(tmp_path):
    record(tmp_path, *python("send()"))
    code = "import sys, toolint; toolint.check('.'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stdout.split()
    assert "toolint.readers.recorded.roles" in modules
    assert [name for name in modules if name.startswith(("toolint.live", "httpx", "http.server"))] == []


def test_a_dummy_never_hides_a_key_or_turns_a_program_to_azure():
    given = {"GEMINI_API_KEY": "mine", "ANTHROPIC_AUTH_TOKEN": "mine", "NO_PROXY": "corp"}
    result = redirected(given, "http://127.0.0.1:1", ["OPENAI_API_KEY"], needs_keys=True)
    assert (DUMMY_KEY in result.values(), "AZURE_OPENAI_ENDPOINT" in result) == (False, False)
    assert result["no_proxy"] == "corp,127.0.0.1"
    result = redirected({"AZURE_OPENAI_ENDPOINT": "mine"}, "http://127.0.0.1:1", ["OPENAI_API_KEY"], needs_keys=False)
    assert result["AZURE_OPENAI_ENDPOINT"] == "http://127.0.0.1:1"
    assert result["OPENAI_API_KEY"] == result["AZURE_OPENAI_API_KEY"] == DUMMY_KEY
