#!/usr/bin/env python3
"""Scores the `hlo-opt` and `hlo-run` on PATH against the tests of the StableHLO project.

A file is cut into chunks at each `// -----`. In `syntax`, a chunk marked `expected-error` must be refused, and any
other must be accepted and print as text that reads back the same. In `interpret`, each function without arguments
must run to its end, past its `check` ops.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SEPARATOR = re.compile(r"^// -----.*\n", re.MULTILINE)
CODE = re.compile(r"^[ \t]*[^/\s]", re.MULTILINE)
EXPECTED_ERROR = re.compile(r"//\s*@?expected-error[^{\n]*(?:\{\{(.*)\}\})?")
TEST_FUNCTION = re.compile(r"^\s*func\.func\s+(?:public\s+)?@([\w.$]+)\(\)", re.MULTILINE)
FUNCTION_NAME = re.compile(r"^[^/\n]*func\.func[^@\n]*(@[\w.$]+)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    path: Path
    line: int
    name: str
    # Blank lines stand for the chunks before this one, so that a message has the line number of the file.
    text: str

    def __str__(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}:{self.line} {self.name}"


@dataclass(frozen=True)
class Suite:
    name: str
    cases: list[Case]
    # Gives the reason for a failure, or None for a pass.
    judge: Callable[[Case], str | None]
    least_percent: int


def chunks(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.mlir")):
        lines_before = 0
        for chunk in SEPARATOR.split(path.read_text()):
            name = FUNCTION_NAME.search(chunk)
            line = lines_before + chunk.count("\n", 0, name.start() if name else 0) + 1
            # A file's heading of comments is no test, and as a whole input it would be refused as blank.
            if CODE.search(chunk):
                yield Case(path, line, name[1] if name else "", "\n" * lines_before + chunk)
            lines_before += chunk.count("\n") + 1


def test_functions(chunk: Case) -> Iterator[Case]:
    for found in TEST_FUNCTION.finditer(chunk.text):
        yield Case(chunk.path, chunk.text.count("\n", 0, found.end()) + 1, f"@{found[1]}", chunk.text)


def run(command: list[str], text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120, check=False)


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    message = re.search(r"^(?:Error:)?\s*[×x] (.*)", done.stderr, re.MULTILINE)
    if done.returncode != 1 or not message:
        return f"exit status {done.returncode}: {' '.join(done.stderr.split())[:300]}"
    return message[1].replace("<stdin>:", "line ")


def accepts(case: Case) -> str | None:
    first = run(["hlo-opt"], case.text)
    if first.returncode != 0:
        return complaint(first)
    second = run(["hlo-opt"], first.stdout)
    if second.returncode != 0:
        return f"cannot read its own output: {complaint(second)}"
    return None if second.stdout == first.stdout else "prints its own output differently"


def rejects(case: Case) -> str | None:
    done = run(["hlo-opt"], case.text)
    if done.returncode == 0:
        expected = EXPECTED_ERROR.search(case.text)
        return f"accepted; upstream says: {expected and expected[1]}"
    return None if done.returncode == 1 else complaint(done)


def interprets(case: Case) -> str | None:
    done = run(["hlo-run", "--device=interp", f"--entry={case.name[1:]}"], case.text)
    return None if done.returncode == 0 else complaint(done)


def suites(root: Path) -> list[Suite]:
    syntax = list(chunks(root / "syntax"))
    functions = [function for chunk in chunks(root / "interpret") for function in test_functions(chunk)]
    return [
        Suite("valid", [case for case in syntax if not EXPECTED_ERROR.search(case.text)], accepts, 99),
        Suite("invalid", [case for case in syntax if EXPECTED_ERROR.search(case.text)], rejects, 95),
        Suite("interpret", functions, interprets, 100),
    ]


def score(suite: Suite, cases: list[Case], verbose: bool) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [(case, why) for case, why in zip(cases, pool.map(suite.judge, cases), strict=True) if why]
    if verbose:
        for case, why in failures:
            print(f"{suite.name} {case}: {why}")
    percent = 100 * (len(cases) - len(failures)) / len(cases)
    print(f"{suite.name}: {len(cases) - len(failures)} of {len(cases)} ({percent:.1f}%, needs {suite.least_percent}%)")
    return percent >= suite.least_percent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds syntax/ and interpret/")
    parser.add_argument("filter", nargs="?", default="", help="a regex for `SUITE FOLDER/FILE:LINE @FUNCTION`")
    parser.add_argument("--containing", default="", metavar="REGEX", help="only the chunks whose text has a match")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each failure")
    args = parser.parse_intermixed_args()

    verdicts = []
    for suite in suites(args.root):
        named = (case for case in suite.cases if re.search(args.filter, f"{suite.name} {case}"))
        if cases := [case for case in named if re.search(args.containing, case.text)]:
            verdicts.append(score(suite, cases, args.verbose))
    if not verdicts:
        parser.error("no test matches")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
