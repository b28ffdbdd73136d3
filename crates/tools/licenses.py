"""Copies the licence files of each crate that is linked into the programs, and lists the crates in INDEX.txt.

Usage: licenses.py FOLDER PACKAGE
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

LICENSE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)

PREFACE = """hlo-opt is under the Apache License 2.0, and has the following linked in.
A crate's own licence files, if it was published with any, are in the folder of its name and version.

LLVM
  Licence: Apache-2.0 WITH LLVM-exception; see the file LLVM
  Source: https://github.com/llvm/llvm-project

The Rust standard library
  Licence: MIT OR Apache-2.0
  Source: https://github.com/rust-lang/rust
"""


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates() -> list[dict[str, Any]]:
    tree = cargo("tree", f"--package={sys.argv[2]}", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))["packages"]
    # The crates of this workspace have no source.
    return [crate for crate in packages if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def describe(crate: dict[str, Any]) -> str:
    fields = {"Licence": crate["license"], "Authors": ", ".join(crate["authors"]), "Source": crate["repository"]}
    lines = [f"  {label}: {value}\n" for label, value in fields.items() if value]
    return f"\n{crate['name']} {crate['version']}\n{''.join(lines)}"


def copy_license_files(crate: dict[str, Any], folder: Path) -> None:
    root = Path(crate["manifest_path"]).parent
    for file in root.rglob("*"):
        if file.is_file() and LICENSE_FILE.match(file.relative_to(root).parts[0]):
            copy = folder / f"{crate['name']}-{crate['version']}" / file.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def main() -> None:
    folder, crates = Path(sys.argv[1]), linked_crates()
    for crate in crates:
        copy_license_files(crate, folder)
    (folder / "INDEX.txt").write_text(PREFACE + "".join(map(describe, crates)), encoding="utf-8")


if __name__ == "__main__":
    main()
