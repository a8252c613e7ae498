"""Fails on an import that the layout forbids. docs/architecture.md gives the reason for each rule.

It reads manifests and sources, and builds nothing. An argument names another tree to check.
"""

import graphlib
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A name is a crate's folder under crates/, or a layer's.
AGENT_SURFACES = ["surfaces/gateway", "surfaces/proxy", "surfaces/chat"]
ABOVE_THE_CORE = ["surfaces", "cli", "memory", "python"]
LAYERS = ["surfaces", "core", "content", "community", "research", "testing"]
EVERYTHING = [*LAYERS, "cli", "memory", "python"]

# What each may not reach, directly or through other crates.
UNREACHABLE = {
    **{surface: ["core/owner", *ABOVE_THE_CORE] for surface in AGENT_SURFACES},
    "surfaces": ["cli", "memory", "python"],
    "core": ABOVE_THE_CORE,
    "core/base": EVERYTHING,
    "core/kernel": EVERYTHING,
    "core/engine": ["core/owner"],
    "content": ["core/engine", "core/store", *ABOVE_THE_CORE],
    "community": ["core/engine", "core/store", *ABOVE_THE_CORE],
    "memory": ["surfaces", "cli"],
}
# Who alone may import each directly.
IMPORTERS = {
    "core/store": ["core/engine", "core/owner", "testing"],
    "research": ["cli", "research", "testing"],
    "testing": ["testing"],
}
# The engine's module that gives full access to a memory, and who alone may name it.
FULL_ACCESS = "for_owner"
FULL_ACCESS_USERS = ["core/engine", "core/owner"]
FULL_ACCESS_NAMES = r"(?:Memory|Home|Stepper|pub mod (?:memory|home))\b|(?:memory|home)::\*"
# The crates whose top-level modules must not import each other in a circle.
WITHOUT_CIRCLES = ["core/engine", "core/owner", "cli"]


@dataclass
class Crate:
    folder: str
    source: Path
    imports: set[str]

    def is_in(self, names: list[str]) -> bool:
        return any(f"{self.folder}/".startswith(f"{name}/") for name in names)


def package_of(key: str, entries: list[object]) -> str:
    """A dependency can be renamed in its crate's manifest, or in the workspace's."""
    renamed = (it["package"] for it in entries if isinstance(it, dict) and "package" in it)
    return str(next(renamed, key))


def read_crates(root: Path) -> dict[str, Crate]:
    """By package name. Tests may import anything, so their dependencies are left out."""
    shared = tomllib.loads((root / "Cargo.toml").read_text())["workspace"]["dependencies"]
    crates = {}
    for path in [*root.glob("crates/*/Cargo.toml"), *root.glob("crates/*/*/Cargo.toml")]:
        manifest = tomllib.loads(path.read_text())
        tables = [manifest, *manifest.get("target", {}).values()]
        kinds = ["dependencies", "build-dependencies"]
        entries = [it for table in tables for kind in kinds for it in table.get(kind, {}).items()]
        names = {package_of(key, [entry, shared.get(key)]) for key, entry in entries}
        folder = str(path.parent.relative_to(root / "crates"))
        crates[manifest["package"]["name"]] = Crate(folder, path.parent / "src", names)
    for crate in crates.values():
        crate.imports &= crates.keys()
    return crates


def reachable(name: str, crates: dict[str, Crate]) -> set[str]:
    found: set[str] = set()
    waiting = [name]
    while waiting:
        new = crates[waiting.pop()].imports - found
        found |= new
        waiting += new
    return found


def code(path: Path) -> str:
    return re.sub(r"^\s*//.*", "", path.read_text(), flags=re.M)


def crate_breaches(name: str, crates: dict[str, Crate]) -> Iterator[str]:
    crate = crates[name]
    if not crate.is_in(EVERYTHING):
        yield f"{crate.folder} is in no layer"
    banned = [it for part, its in UNREACHABLE.items() if crate.is_in([part]) for it in its]
    for other in sorted(reachable(name, crates)):
        if crates[other].is_in(banned):
            yield f"{crate.folder} must not reach {crates[other].folder}"
    for other in sorted(crate.imports):
        for part, importers in IMPORTERS.items():
            if crates[other].is_in([part]) and not crate.is_in(importers):
                yield f"{crate.folder} must not import {crates[other].folder}"
    if not crate.is_in(FULL_ACCESS_USERS):
        for path in sorted(crate.source.rglob("*.rs")):
            if re.search(rf"\b{FULL_ACCESS}\b", code(path)):
                yield f"{crate.folder} must not name {FULL_ACCESS}, as {path.name} does"


def first_words(tree: str) -> list[str]:
    """The first word of each path in a `use` tree such as `{a::B, c::{D, E}}`."""
    inner = tree.removeprefix("{")
    while (flatter := re.sub(r"\{[^{}]*\}", "", inner)) != inner:
        inner = flatter
    return re.findall(r"(?:^|,)\s*(\w+)", inner)


def module_circle(source: Path) -> list[str]:
    """A circle among a crate's top-level modules, or an empty list."""
    modules = {path.stem for path in source.iterdir()} - {"lib", "main"}
    homes = {module: module for module in modules}
    exports = re.findall(r"^pub use (\w+)::([^;]*);", code(source / "lib.rs"), re.M)
    for module, items in exports:
        homes |= dict.fromkeys(re.findall(r"\w+", items) if module in modules else [], module)
    graph: dict[str, set[str]] = {module: set() for module in modules}
    for path in source.rglob("*.rs"):
        module = Path(path.relative_to(source).parts[0]).stem
        if module not in modules:
            continue
        # As many `super`s as lead from this file to the crate's root.
        depth = len(path.relative_to(source).parts) - (path.name == "mod.rs")
        root = rf"(?:\bcrate::|(?<!:)(?:super::){{{depth}}}(?!super))"
        for tree in re.findall(rf"{root}(\{{[^;]*|\w+)", code(path)):
            graph[module] |= {homes[it] for it in first_words(tree) if it in homes} - {module}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def engine_breaches(source: Path) -> Iterator[str]:
    """Full access leaves the engine by one module, which the engine itself has no use for."""
    lib = code(source / "lib.rs")
    public = re.sub(rf"pub mod {FULL_ACCESS} \{{.*?\n\}}", "", lib, flags=re.S)
    for name in re.findall(rf"\b(?:{FULL_ACCESS_NAMES})", public):
        yield f"core/engine must export {name} only in {FULL_ACCESS}"
    for path in sorted(source.rglob("*.rs")):
        if path.name != "lib.rs" and FULL_ACCESS in code(path):
            yield f"core/engine must not use {FULL_ACCESS}, as {path.name} does"


def breaches(root: Path) -> Iterator[str]:
    crates = read_crates(root)
    for name in sorted(crates):
        yield from crate_breaches(name, crates)
    yield from engine_breaches(root / "crates/core/engine/src")
    for folder in WITHOUT_CIRCLES:
        if circle := module_circle(root / "crates" / folder / "src"):
            yield f"the modules of {folder} import in a circle: {' > '.join(circle)}"


if __name__ == "__main__":
    tree = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    sys.exit("\n".join(breaches(tree)) or None)
