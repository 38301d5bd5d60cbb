"""Measures toolint's speed and memory as ratios within one run.

docs/internals/speed.md has the method. Needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from main_prompt import add_word, main_prompt

WHEEL = "hermes-agent==0.19.0"
TOOLINT = Path(sys.executable).with_name("toolint")
PARSE_ALL = """
import ast, contextlib, pathlib
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError):
        ast.parse(path.read_bytes())
"""
PARSE_SCRIPTS = """
import pathlib, tree_sitter, tree_sitter_typescript as grammars
languages = (grammars.language_typescript(), grammars.language_tsx())
plain, jsx = (tree_sitter.Parser(tree_sitter.Language(each)) for each in languages)
for path in pathlib.Path().rglob("*"):
    if path.suffix in (".ts", ".mts", ".cts", ".tsx", ".js", ".jsx", ".mjs", ".cjs") and path.is_file():
        (plain if path.suffix.endswith("ts") else jsx).parse(path.read_bytes())
"""
ONE_SCRIPT = """import { generateText, tool } from "ai";
generateText({ system: "Call the `send_mail` tool.", tools: { count_stock: tool({ description: "Count a shelf." }) } });
"""
SPARE_MODULE = """
class Gauge:
    def __init__(self, readings):
        self.readings = readings

    def spread(self):
        return max(self.readings) - min(self.readings)
"""
SHORT_RUNS_PER_ROUND = 7
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
# Files, roles in each, tools of each role, and paragraphs of each prompt. The smaller size already outweighs start-up.
GROWTH = {
    "files": ((100, 1, 3, 3), (1000, 1, 3, 3)),
    "roles": ((1, 200, 3, 3), (1, 2000, 3, 3)),
    "tools": ((1, 1, 300, 3), (1, 1, 3000, 3)),
    "prompt text": ((1, 1, 3, 600), (1, 1, 3, 6000)),
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Bench:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch, self.rounds = scratch, rounds
        self.output = scratch / "output"
        self.cache = scratch / "cache"

    def measure(self, command: Sequence[str | Path], folder: Path, passing: Sequence[int] = (0, 1)) -> Cost:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with self.output.open("wb") as output, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in passing:
                errors.seek(0)
                sys.exit(f"{command[0]} exited {process.returncode}:\n{errors.read().decode(errors='replace')}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MB)

    def check(self, folder: Path) -> Cost:
        return self.measure([TOOLINT, "check", "--format", "json"], folder)

    def check_cold(self, folder: Path) -> Cost:
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.check(folder)

    def findings(self) -> list[dict[str, object]]:
        return list(json.loads(self.output.read_bytes())["findings"])

    def parse(self, tree: Path) -> Cost:
        return self.measure([sys.executable, "-W", "ignore", "-c", PARSE_ALL], tree, passing=(0,))

    def applications(self, folder: Path) -> None:
        totals = [self.application(each) for each in sorted(folder.iterdir()) if each.is_dir()]
        parse, cold, edited, added = (summed(costs) for costs in zip(*totals, strict=True))
        row("The applications, nothing cached", "1.5x", cold, parse)
        row("The same, after an edit to the main prompt", "0.75x", edited, parse)
        row("The same, after adding a module", "0.2x", added, parse)

    def application(self, checkout: Path) -> list[Cost]:
        tree = self.copy(checkout)
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at that of this process
            prompt = apart.submit(main_prompt, tree).result()
        if prompt is None:
            sys.exit(f"toolint found no prompt in {checkout}.")
        rounds = []
        for number in range(self.rounds):
            parse, cold = self.parse(tree), self.check_cold(tree)
            add_word(tree, prompt.space)
            edited, before = self.check(tree), self.findings()
            (tree / prompt.scope / f"spare_module_{number}.py").write_text(SPARE_MODULE, encoding="utf-8")
            rounds.append((parse, cold, edited, self.check(tree)))
            if self.findings() != before:
                sys.exit(f"A new module changed the findings in {checkout}.")
        shutil.rmtree(tree)
        print(checkout.name, *(f"{each.wall:.2f} s" for each in medians(rounds)), file=sys.stderr)
        return medians(rounds)

    def scripts(self, folder: Path) -> None:
        """Each application against the larger of three parses of it, and a one-file check with 1.5 s more."""
        one_file = self.scratch / "one-script"
        one_file.mkdir()
        (one_file / "agent.ts").write_text(ONE_SCRIPT, encoding="utf-8")
        for checkout in sorted(each for each in folder.iterdir() if each.is_dir()):
            tree, command = self.copy(checkout), [sys.executable, "-c", PARSE_SCRIPTS]
            jobs = (
                partial(self.check_cold, tree),
                partial(self.measure, command, tree),
                partial(self.check_cold, one_file),
            )
            cold, parse, least = medians([[job() for job in jobs] for _ in range(self.rounds)])
            allowed = (max(3 * parse[at], least[at] + 1.5) for at in (0, 1))
            row(f"{checkout.name} / its allowance", "1x", cold, Cost(next(allowed), next(allowed), least.megabytes))
            shutil.rmtree(tree)

    def copy(self, checkout: Path) -> Path:
        tree = shutil.copytree(checkout, self.scratch / checkout.name, symlinks=True)
        if (tree / ".git").is_dir():  # or git takes every copied file for changed
            subprocess.run(["git", "-C", tree, "update-index", "-q", "--refresh"], check=False)
        return Path(tree)

    def big_tree(self, source: Path | None) -> None:
        tree = self.copy(source) if source else download(self.scratch / "tree")
        cold, parse = in_turn(lambda: self.check_cold(tree), lambda: self.parse(tree), self.rounds)
        row("The big tree, nothing cached", "1.25x, under 400 MB", cold, parse)

    def one_file(self, lintlang: Path) -> None:
        folder = self.project("one-file", 1, 1, 2, 1)

        def ours() -> Cost:
            shutil.rmtree(self.cache, ignore_errors=True)
            return self.measure([TOOLINT, "check", "agent.py"], folder, passing=(1,))

        def theirs() -> Cost:
            return self.measure([lintlang, "scan", "agent.py"], folder, passing=(0,))

        row("One-file agent / `lintlang scan`", "1.25x", *in_turn(ours, theirs, self.rounds * SHORT_RUNS_PER_ROUND))

    def growth(self, what: str) -> None:
        def sized(size: tuple[int, int, int, int]) -> Callable[[], Cost]:
            folder = self.project("x".join(map(str, size)), *size)

            def run() -> Cost:
                cost = self.check_cold(folder)
                # A run that gave up early would look fast.
                if sum(finding["rule"] == "unknown-tool" for finding in self.findings()) != size[0] * size[1]:
                    sys.exit(f"toolint did not find the one bug in each role of {folder.name}.")
                return cost

            return run

        small, large = map(sized, GROWTH[what])
        row(f"Ten times the {what}", "12x time and memory", *in_turn(large, small, self.rounds))

    def project(self, name: str, files: int, roles: int, tools: int, paragraphs: int) -> Path:
        folder = self.scratch / name
        folder.mkdir()
        for file in range(files):
            source = "".join(role_source(file * roles + role, tools, paragraphs) for role in range(roles))
            path = folder / f"agent{file or ''}.py"
            path.write_text("from agents import Agent, function_tool\n" + source, encoding="utf-8")
        return folder


def role_source(role: int, tools: int, paragraphs: int) -> str:
    """An OpenAI Agents SDK role whose prompt names each of its tools, and ends with one that it lacks."""
    names = [f"find_shelf{role}_item{number}" for number in range(tools)]
    definitions = [
        f'\n@function_tool\ndef {name}(code: str) -> str:\n    """Look up an item of kind {number} and say where it is.'
        '\n\n    Args:\n        code: The code on its label.\n    """\n    return code\n'
        for number, name in enumerate(names)
    ]
    prompt = [f"You are the assistant of warehouse {role}. Answer briefly."]
    prompt += [f"For an item of kind {number}, call `{name}`." for number, name in enumerate(names)]
    prompt += [
        f"When a customer asks about delivery {number}, use `{names[number % tools]}` with the code on the label. "
        f"If aisle {number} is empty, say so plainly, and offer to look again on the next working day."
        for number in range(paragraphs)
    ]
    prompt.append(f"Always finish by calling the `close_ticket{role}` tool.")
    text = "\n\n".join(prompt)
    return (
        f'{"".join(definitions)}\nSYSTEM_PROMPT_{role} = """{text}"""\n'
        f'agent_{role} = Agent(name="Clerk {role}", instructions=SYSTEM_PROMPT_{role}, tools=[{", ".join(names)}])\n'
    )


def download(tree: Path) -> Path:
    """Only a wheel will do: pip runs a source package's build script."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
        subprocess.run([*pip, "--dest", folder, WHEEL], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            wheel.extractall(tree)
    return tree


def in_turn(first: Callable[[], Cost], second: Callable[[], Cost], rounds: int) -> list[Cost]:
    """Alternates the two, so that other load on the machine falls on both."""
    return medians([(first(), second()) for _ in range(rounds)])


def medians(rounds: Sequence[Sequence[Cost]]) -> list[Cost]:
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def summed(costs: Sequence[Cost]) -> Cost:
    """Times add up, and the peak of memory is the highest."""
    wall, cpu, megabytes = zip(*costs, strict=True)
    return Cost(sum(wall), sum(cpu), max(megabytes))


def row(work: str, target: str, cost: Cost, base: Cost) -> None:
    cells = [
        f"{ours / theirs:.2f}x ({ours:.{digits}f} / {theirs:.{digits}f} {unit})"
        for ours, theirs, digits, unit in zip(cost, base, (2, 2, 0), ("s", "s", "MB"), strict=True)
    ]
    print("|", " | ".join([work, target, *cells]), "|", flush=True)


def main() -> None:
    parts = ("apps", "scripts", "tree", "one-file", "growth")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", type=Path, help="a folder of checkouts of applications")
    parser.add_argument("--scripts", type=Path, help="a folder of checkouts of TypeScript applications")
    parser.add_argument("--tree", type=Path, help=f"a large project; the default is to download {WHEEL}")
    parser.add_argument("--lintlang", default="lintlang", help="the path of the lintlang command")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many")
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    options = parser.parse_args()
    parts = options.only or parts
    lintlang = shutil.which(options.lintlang)
    if "one-file" in parts and not lintlang:
        parser.error(f"there is no command {options.lintlang}; give its path with --lintlang")
    if "apps" in parts and not options.apps:
        parser.error("name a folder of applications with --apps, or choose other parts with --only")
    if "scripts" in parts and not options.scripts:
        parser.error("name a folder of TypeScript applications with --scripts, or choose other parts with --only")
    for folder in filter(None, (options.apps, options.scripts, options.tree)):
        if not folder.is_dir():
            parser.error(f"there is no folder {folder}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.rounds)
        bench.check(bench.project("warm-up", 1, 1, 2, 1))  # writes the bytecode
        print("| Work | Target | Wall time | CPU time | Peak memory |\n|---|---|---|---|---|", flush=True)
        if "apps" in parts:
            bench.applications(options.apps)
        if "scripts" in parts:
            bench.scripts(options.scripts)
        if "tree" in parts:
            bench.big_tree(options.tree)
        if "one-file" in parts and lintlang:
            bench.one_file(Path(lintlang).absolute())
        for what in GROWTH if "growth" in parts else ():
            bench.growth(what)


if __name__ == "__main__":
    main()
