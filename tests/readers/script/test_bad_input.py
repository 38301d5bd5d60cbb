"""Code that never ends, grows without bound or does not parse still gives its role, and no crash."""

import pytest

from support import findings, flagged, role, run, tool_names

HEAD = 'import { generateText, tool } from "ai";\nconst tools = { count_stock: tool({ description: "Count." }) };\n'
TAIL = '\ngenerateText({ system: "Call the `send_mail` tool. " + String(x), tools });\n'


@pytest.mark.parametrize(
    "code",
    [
        "let x = 0; while (true) x++;",
        "let x = 0; for (;;) { for (;;) { x++; continue; } }",
        "const f = (n) => f(n + 1) + f(n + 2); const x = f(0);",
        "let x = 'ab'; for (let n = 0; n < 99; n++) x += x;",
        "let x = [1]; for (let n = 0; n < 99; n++) x = [...x, ...x];",
        "let x = [1]; for (let n = 0; n < 99; n++) x = [x, x]; x = JSON.stringify(x) + x.flat(Infinity);",
        "const o = {}; o.a = o; o.b = o; const x = JSON.stringify(structuredClone(o));",
        "const x = []; x.push(x, x);",
        "const x = [1]; for (let n = 0; n < 99; n++) x.push(...x);",
        "const x = 'a'.repeat(1e9) + 'a'.padEnd(1e9) + 9 ** 9 ** 9 + Array.from({ length: 1e9 });",
        "const x = /(a*)*b/.test('a'.repeat(900)) + 'a'.repeat(900).replace(/(a|a)*b/g, '');",
        "class A { a = new A(); b = new A(); } const x = new A();",
        "class A extends A {} const x = new A();",
        "const x = { get a() { return this.a + this.a; } }.a;",
        "function* g() { while (true) yield 1; } const x = [...g()];",
        "let x = ''; " + "".join(f"if (process.env.K{n}) x += 'a{n}'; else x = x + x.length;" for n in range(60)),
        "const x = " + "(" * 20_000 + "1" + ")" * 20_000 + ";",
        "const x = " + "[" * 20_000 + "]" * 20_000 + ";",
        "const x = " + " + ".join(["'word '"] * 5_000) + ";",
        "const x = a" + ".b()" * 5_000 + ";",
        "const x = '\\u{110000}\\ud800\\x' + 0x + 1e999;",
    ],
    ids=lambda code: code[:40],
)
def test_the_role_is_still_checked(tmp_path, code):
    source = HEAD + code.replace(";", ";\n").replace("(((", "(((\n").replace("[[[", "[[[\n").replace(".b", "\n.b")
    assert ("unknown-tool", "send_mail") in flagged(tmp_path, {"a.ts": source + TAIL})


def test_a_broken_list_of_tools_is_not_complete(tmp_path):
    source = HEAD.replace("}) };", "}), @@ place_order };") + "const x = 1;" + TAIL
    found = role(tmp_path, {"a.ts": source})
    assert ("count_stock" in tool_names(found), found.is_complete) == (True, False)


def test_a_role_in_lines_that_do_not_parse_is_no_silent_pass(tmp_path):
    files = {"a.ts": HEAD + "const x = 1;" + TAIL, "b.ts": HEAD + "function broken( { return }" + TAIL}
    assert "b.ts:" in run(tmp_path, "check", files=files).stdout.partition("Could not be checked")[2]


def test_a_file_in_utf_16_is_named_with_the_cause(tmp_path):
    [found] = findings(tmp_path, {"a.ts": (HEAD + TAIL).encode("utf-16")})
    assert (found.rule, "UTF-8" in found.message) == ("unreadable-file", True)


@pytest.mark.parametrize("path", ["dist/a.js", "build/a.js", "a.min.js", "a.d.ts", "a.test.ts", ".next/a.js"])
def test_build_output_and_tests_are_not_read(tmp_path, path):
    assert run(tmp_path, "check", files={path: HEAD + TAIL}).exit_code == 2


def test_a_folder_called_build_among_the_sources_is_read(tmp_path):
    assert tool_names(role(tmp_path, {"src/build/a.ts": HEAD + TAIL})) == ["count_stock"]
