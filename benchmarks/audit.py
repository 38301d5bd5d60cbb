"""Measures `toolint audit` against just reading and decoding the same log. docs/internals/speed.md has the method."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from audit_logs import BROKEN_TOOL, FORMS, run_of
from speed import TOOLINT, Bench, Cost, in_turn

import toolint

MOST_RATIO = 4
MOST_GROWTH = 12  # for ten times the calls
MOST_MEGABYTES = 300
READ_LINES = """
import json, sys
for line in open(sys.argv[1], encoding="utf-8"):
    json.loads(line)
"""
READ_ROWS = """
import json, sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute("SELECT * FROM messages"):
    if row[4]:
        json.loads(row[4])
"""
# In a process of its own, since a child's peak memory counts from its parent's.
CHECK = """
import json, sys
report = json.load(open(sys.argv[1], encoding="utf-8"))
print(json.dumps([report["calls"], [each["tool"] for each in report["findings"] if each["rule"] == "broken-tool"]]))
"""


def costs(bench: Bench, form: str, calls: int) -> tuple[Cost, Cost, float]:
    """Of the audit and of decoding, with the log's size in MB."""
    log = bench.scratch / "log"
    FORMS[form](log, calls)

    def audit() -> Cost:
        cost = bench.measure([TOOLINT, "audit", log.name, "--format", "json"], bench.scratch, passing=(1,))
        # A run that gave up early would look fast.
        if json.loads(subprocess.check_output([sys.executable, "-c", CHECK, bench.output])) != [calls, [BROKEN_TOOL]]:
            sys.exit(f"toolint did not count every call of the {form} log, or missed its broken tool.")
        return cost

    def decode() -> Cost:
        program = READ_ROWS if form == "sqlite" else READ_LINES
        return bench.measure([sys.executable, "-c", program, log], bench.scratch, passing=(0,))

    try:
        return *in_turn(audit, decode, bench.rounds), log.stat().st_size / 2**20
    finally:
        log.unlink()


def submission_milliseconds() -> float:
    """The median for a run of 200 messages that ends in an answer, once everything is imported."""
    messages = run_of(99)
    return 1000 * statistics.median(timeit.repeat(lambda: toolint.check_submission(messages), number=1, repeat=200))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000, help="a multiple of 500")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=FORMS, action="append")
    options = parser.parse_args()
    print("| Log | Size | Audit / decoding | Ten times the calls | Peak memory |\n|---|---|---|---|---|")
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.rounds)
        for form in options.only or FORMS:
            small, _, _ = costs(bench, form, options.calls // 10)
            audit, decode, size = costs(bench, form, options.calls)
            ratio, growth = audit.wall / decode.wall, audit.wall / small.wall
            print(
                f"| `{form}` | {size:,.0f} MB | {ratio:.2f}x ({audit.wall:.1f} / {decode.wall:.1f} s)"
                f" | {growth:.1f}x | {audit.megabytes:.0f} MB |",
                flush=True,
            )
            if ratio > MOST_RATIO or growth > MOST_GROWTH or audit.megabytes >= MOST_MEGABYTES:
                missed.append(form)
    print(f"\n`check_submission` takes {submission_milliseconds():.1f} ms for 200 messages.")
    if missed:
        sys.exit(f"A target was missed for: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
