"""Runs the `sh` blocks of a page of the manual in the current folder, in order.

A `text` block must be an excerpt of what the `sh` block before it printed. In it, `...` stands for any text, and
the amount of white space does not matter. A `python` block must be an excerpt of python.md, which the wheel's tests run.
"""

import re
import subprocess
import sys
from pathlib import Path


def run(commands: str) -> str:
    shell = ["bash", "-e", "-o", "pipefail", "-c", commands]
    done = subprocess.run(shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{commands}exited with status {done.returncode}:\n{done.stdout}")
    return done.stdout


def is_excerpt(excerpt: str, output: str) -> bool:
    pieces = (re.escape(" ".join(piece.split())) for piece in excerpt.split("..."))
    return re.search(".*?".join(filter(None, pieces)), " ".join(output.split())) is not None


def main(page: Path) -> None:
    blocks = re.findall(r"^```(sh|text|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    if not blocks:
        sys.exit(f"{page} has no examples")
    output = ""
    for language, block in blocks:
        if language == "sh":
            output = run(block)
        elif language == "python":
            if block not in page.with_name("python.md").read_text():
                sys.exit(f"{page} has Python that no test runs:\n{block}")
        elif not is_excerpt(block, output):
            sys.exit(f"{page} shows:\n{block}but the output is:\n{output}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
