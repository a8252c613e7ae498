"""Fails on a licence that we cannot ship under, an unused dependency, and a heavy library."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# MPL-2.0 binds only changes to that crate's own files, and we make none.
ALLOWED = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "MPL-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}
# Each is named only to switch on a feature of it.
FOR_A_FEATURE = {("permit-embed", "matrixmultiply")}

# What a user of permit-memory compiles only by asking: a web server, sign-in, PostgreSQL.
OPTIONAL_FOR_THE_LIBRARY = {"axum", "rmcp", "openidconnect", "postgres", "tokio-postgres"}


def is_allowed(expression: str) -> bool:
    """For an SPDX expression."""
    if inner := re.search(r"\(([^()]*)\)", expression):
        return is_allowed(expression.replace(inner[0], "MIT" if is_allowed(inner[1]) else "other"))
    choices = re.split(r" OR |\s*/\s*", expression)
    return any(set(choice.split(" AND ")) <= ALLOWED for choice in choices)


def unused(package: dict[str, Any]) -> Iterator[str]:
    files = Path(package["manifest_path"]).parent.rglob("*.rs")
    code = "".join(file.read_text() for file in files)
    for name in {it["name"] for it in package["dependencies"]}:
        if (package["name"], name) in FOR_A_FEATURE:
            continue
        if not re.search(rf"\b{name.replace('-', '_')}(::| as |\")", code):
            yield name


def library_dependencies() -> set[str]:
    command = ["cargo", "tree", "--locked", "-p", "permit-memory", "-e", "normal", "--prefix=none"]
    return {line.split()[0] for line in subprocess.check_output(command, text=True).splitlines()}


def problems() -> Iterator[str]:
    for name in sorted(library_dependencies() & OPTIONAL_FOR_THE_LIBRARY):
        yield f"permit-memory compiles {name} without being asked"
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    command = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host]
    for package in json.loads(subprocess.check_output(command))["packages"]:
        if not is_allowed(package["license"] or ""):
            yield f"{package['name']} has the licence {package['license']}"
        if package["source"] is None:
            yield from (f"{package['name']} does not use {name}" for name in unused(package))


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
