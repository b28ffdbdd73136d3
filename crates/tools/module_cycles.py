#!/usr/bin/env python3
"""Fails if sibling modules of a crate depend on one another in a cycle.

Usage: module_cycles.py [CRATE...]. With no name it checks every crate.

A module depends on a sibling if it, or a module inside it, names something that the sibling defines. A path is followed
through `use` declarations, so `crate::Function` counts as the module that the root takes it from. Tests do not count.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

CRATES = Path(__file__).resolve().parent.parent

NOT_CODE = re.compile(r"""//[^\n]*|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
TESTS = re.compile(r"^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+(?:;| \{.*?^\})", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\buse ([^;]+);")

Segments = list[str]


@dataclass(eq=False)
class Module:
    name: str
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    imports: dict[str, Segments] = field(default_factory=dict)
    globs: list[Segments] = field(default_factory=list)
    items: set[str] = field(default_factory=set)
    paths: list[Segments] = field(default_factory=list)

    def lineage(self) -> list["Module"]:
        """From the crate's root down to this module."""
        return [*(self.parent.lineage() if self.parent else []), self]

    def walk(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def __str__(self) -> str:
        return "::".join(module.name for module in self.lineage())


def leaves(tree: str) -> Iterator[tuple[Segments, str]]:
    """Each path of a `use` tree, with the name that it binds."""
    stems: list[Segments] = [[]]
    for leaf, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = leaf.strip().partition(" as ")
        segments = stems[-1] + [name for name in path.split("::") if name and not (name == "self" and stems[-1])]
        if mark == "{":
            stems.append(segments)
        elif path:
            yield segments, alias or segments[-1]
        if mark == "}":
            stems.pop()


def read(name: str, file: Path, parent: Module | None) -> Module:
    module, code = Module(name, parent), TESTS.sub("", NOT_CODE.sub("", file.read_text()))
    folder = file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    for child in re.findall(r"\bmod (\w+);", code):
        flat = folder / f"{child}.rs"
        module.children[child] = read(child, flat if flat.exists() else folder / child / "mod.rs", module)
    for tree in USE.findall(code):
        for path, bound in leaves(tree):
            module.paths.append(path)
            if bound == "*":
                module.globs.append(path[:-1])
            else:
                module.imports.setdefault(bound, path)
    module.paths += [path.split("::") for path in re.findall(r"\w+(?:::\w+)+", USE.sub("", code))]
    # What a `use` with a `*` can take from it. A macro that defines an item is given its name before a string or a brace.
    module.items = set(re.findall(r"\b(?:struct|enum|trait|type|fn|const|static) (\w+)", code))
    module.items |= set(re.findall(r"^    (\w+)  ?\{", code, re.MULTILINE))
    return module


def home(module: Module, path: Segments, depth: int = 0) -> Module:
    """The module that defines what `path` names in `module`. One of another crate counts as `module` itself."""
    if not path or depth > 32:
        return module
    first, rest = path[0], path[1:]
    relatives = {"crate": module.lineage()[0], "super": module.parent, "self": module, **module.children}
    if relative := relatives.get(first):
        return home(relative, rest, depth)
    if first in module.imports and module.imports[first] != [first]:
        return home(module, module.imports[first] + rest, depth + 1)
    sources = (home(module, glob, depth + 1) for glob in module.globs if glob[0] in relatives)
    return next((source for source in sources if first in source.items and first not in module.items), module)


def cycles(root: Module) -> Iterator[str]:
    """One cycle at a time, with a path that makes each edge, until those that are left make none."""
    edges: dict[Module, dict[Module, str]] = {}
    for module in root.walk():
        for path in module.paths:
            pairs = zip(module.lineage(), home(module, path).lineage(), strict=False)
            for user, used in [(user, used) for user, used in pairs if user is not used][:1]:
                edges.setdefault(user, {}).setdefault(used, f"{module} uses {'::'.join(path)}")
    while True:
        try:
            TopologicalSorter(edges).prepare()
            return
        except CycleError as error:
            cycle: list[Module] = error.args[1][::-1]
            reasons = [edges[user][used] for user, used in pairwise(cycle)]
            del edges[cycle[-2]][cycle[-1]]
            yield "\n  ".join([" -> ".join(map(str, cycle)), *reasons])


def main() -> int:
    found: list[str] = []
    for crate in sys.argv[1:] or sorted(folder.name for folder in (it.parent for it in CRATES.glob("*/Cargo.toml"))):
        source = CRATES / crate / "src"
        if not source.is_dir():
            sys.exit(f"there is no crate {crate}")
        for file in [*source.glob("lib.rs"), *source.glob("bin/*/main.rs")]:
            found += cycles(read(crate if file.stem == "lib" else file.parent.name, file, None))
    for cycle in found:
        print(f"a cycle among modules: {cycle}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
