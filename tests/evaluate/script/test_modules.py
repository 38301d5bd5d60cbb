import json

import pytest

from scripts import evaluated

WORD = 'export const word = "found";'


def package(**settings):
    return json.dumps(settings)


@pytest.mark.parametrize(
    ("snippet", "files"),
    [
        ('import { word } from "./a.js" ;; word', {"a.ts": WORD}),
        ('import { word } from "./a.mjs" ;; word', {"a.mts": WORD}),
        ('import { word as w } from "./a" ;; w', {"a/index.tsx": WORD}),
        ('import w from "./a" ;; w', {"a.ts": 'export default "found";'}),
        ('import f from "./a" ;; f()', {"a.ts": 'export default function () { return "found"; }'}),
        ('import C from "./a" ;; new C().w', {"a.ts": 'export default class K { w = "found"; }'}),
        ('import * as a from "./a" ;; Object.values(a)', {"a.ts": WORD + "export type T = string;"}),
        (
            'import { word } from "./b" ;; word',
            {"a.ts": WORD, "b.ts": 'export * from "./c";', "c.ts": 'export * from "./a";'},
        ),
        ('import { w } from "./b" ;; w', {"a.ts": WORD, "b.ts": 'export { word as w } from "./a";'}),
        ('import { a } from "./b" ;; a.word', {"a.ts": WORD, "b.ts": 'export * as a from "./a";'}),
        (
            'import { type T, word } from "./b" ;; word',
            {"a.ts": WORD, "b.ts": 'export type * from "./t";\nexport * from "./a";'},
        ),
        ('(await import("./a.js")).word', {"a.ts": WORD}),
        ('const name = "a" ;; (await import(`./${name}.js`)).word', {"a.ts": WORD}),
        ('require("./a").word', {"a.js": 'exports.word = "found";'}),
        ('require("./a")()', {"a.cjs": "", "a.js": 'module.exports = () => "found";'}),
        ('import a, { word } from "./a.cjs" ;; a.word && word', {"a.cjs": 'module.exports = { word: "found" };'}),
        ('import a = require("./a") ;; a.word', {"a.js": 'module.exports.word = "found";'}),
        ('import data from "./a.json" with { type: "json" } ;; data.word', {"a.json": '{"word": "found"}'}),
        ('import text from "./a.md?raw" ;; text', {"a.md": "found"}),
        (
            'import "./b"; import { list } from "./a" ;; list',
            {"a.ts": "export const list = [];", "b.ts": 'import { list } from "./a"; list.push("found");'},
        ),
        (
            'import { word } from "./a" ;; word',
            {
                "a.ts": 'import { f } from "./b"; export const base = "found", word = f();',
                "b.ts": 'import { base } from "./a"; export const f = () => base;',
            },
        ),
        (
            'import { word } from "@/a" ;; word',
            {
                "src/a.ts": WORD,
                "tsconfig.json": '{ // paths\n"compilerOptions": {"paths": {"@/*": ["./src/*"],}, /* x */ },}',
            },
        ),
        (
            'import { word } from "lib/a" ;; word',
            {
                "src/lib/a.ts": WORD,
                "tsconfig.json": '{"extends": "./base"}',
                "base.json": '{"compilerOptions": {"baseUrl": "src"}}',
            },
        ),
        (
            'import { word } from "#a.js" ;; word',
            {"src/a.ts": WORD, "package.json": package(imports={"#*": "./dist/*"})},
        ),
        (
            'import { word } from "@shop/words" ;; word',
            {
                "package.json": package(workspaces=["p/*"]),
                "p/w/src/index.ts": WORD,
                "p/w/package.json": package(name="@shop/words", main="dist/index.js"),
            },
        ),
        (
            'import { word } from "words/a" ;; word',
            {
                "pnpm-workspace.yaml": "packages: ['p/*']",
                "p/w/src/a.ts": WORD,
                "p/w/package.json": package(name="words", exports={"./*": {"import": "./lib/esm/*.js"}}),
            },
        ),
        (
            'import fs from "node:fs"; import path from "path"\n'
            'fs.readFileSync(path.join(__dirname, "p", "..", "p/a.md"), "utf8")',
            {"p/a.md": "found"},
        ),
        (
            'import { readFile } from "fs/promises" ;; await readFile(new URL("./a.md", import.meta.url))',
            {"a.md": "found"},
        ),
        ('import { readdirSync } from "fs" ;; readdirSync("p")', {"p/found": ""}),
        ('import dedent from "dedent" ;; dedent`\\n    found\\n  `', {}),
    ],
)
def test_an_import_is_followed(tmp_path, snippet, files):
    assert evaluated(tmp_path, snippet, files).exact == "found"


@pytest.mark.parametrize(
    ("specifier", "files"),
    [
        ("words", {"node_modules/words/index.js": WORD}),
        ("./node_modules/words/index.js", {"node_modules/words/index.js": WORD}),
        ("./dist/a.js", {"dist/a.js": WORD}),
        ("./a.min.js", {"a.min.js": WORD}),
        ("./a.js", {"a.js": WORD + "var a=1;" * 2_000}),
        ("../outside.ts", {}),
        ("./missing.js", {}),
        ("./a", {"a.ts": 'export * from "./b";', "b.ts": 'export * from "./a";'}),
        ("@/a", {"a.ts": WORD, "tsconfig.json": '{"extends": "./tsconfig.json", "compilerOptions": {"paths": 3}}'}),
    ],
)
def test_what_is_not_the_projects_source_is_unknown(tmp_path, specifier, files):
    (tmp_path / "outside.ts").write_text(WORD)
    assert evaluated(tmp_path / "project", f'import {{ word }} from "{specifier}" ;; word', files).holes


@pytest.mark.parametrize("path", ["../secret.txt", "/etc/hostname", ".env"])
def test_no_file_outside_the_root_and_no_env_file_is_read(tmp_path, path):
    (tmp_path / "secret.txt").write_text("hidden")
    text = evaluated(tmp_path / "project", f'require("fs").readFileSync("{path}")', {".env": "KEY=hidden"})
    assert len(text.holes) == len(text.pieces) == 1
