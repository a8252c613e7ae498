"""The import check, on copies of the crates with one breach planted."""

import shutil
import subprocess
import sys

import pytest

from harness import INTEROP

DEPENDENCIES = "[dependencies]\n"


@pytest.fixture
def tree(tmp_path):
    unneeded = shutil.ignore_patterns("node_modules", "tests", "assets", "browser", "seeds")
    shutil.copytree(INTEROP.parent / "crates", tmp_path / "crates", ignore=unneeded)
    shutil.copy(INTEROP.parent / "Cargo.toml", tmp_path)
    return tmp_path


def check(tree):
    run = subprocess.run(
        [sys.executable, INTEROP / "layers.py", tree], capture_output=True, text=True
    )
    assert run.returncode == (1 if run.stderr else 0)
    return run.stderr


def plant(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_the_tree_as_it_is_passes(tree):
    assert check(tree) == ""


@pytest.mark.parametrize(
    ("crate", "line", "complaint"),
    [
        ("surfaces/proxy", "permit-owner.workspace = true", "must not reach core/owner"),
        ("surfaces/chat", 'o = { package = "permit-owner" }', "must not reach core/owner"),
        ("surfaces/gateway", "permit-memory.workspace = true", "must not reach core/owner"),
        ("surfaces/gateway", "permit-proxy.workspace = true", "must not reach surfaces/proxy"),
        ("surfaces/chat", "permit-store.workspace = true", "must not import core/store"),
        ("surfaces/web", "permit-store.workspace = true", "must not import core/store"),
        ("surfaces/web", "permit-sim.workspace = true", "must not import research/sim"),
        ("core/kernel", "permit-base.workspace = true", "must not reach core/base"),
        ("core/engine", "permit-owner.workspace = true", "must not reach core/owner"),
        ("core/owner", "permit-chat.workspace = true", "must not reach surfaces/chat"),
        ("content/reader", "permit-store.workspace = true", "must not reach core/store"),
        ("community/member", "permit-store.workspace = true", "must not reach core/store"),
        ("cli", "permit-fuzz.workspace = true", "must not import testing/fuzz"),
    ],
)
def test_a_forbidden_dependency_fails(tree, crate, line, complaint):
    plant(tree / "crates" / crate / "Cargo.toml", DEPENDENCIES, f"{DEPENDENCIES}{line}\n")
    assert f"{crate} {complaint}" in check(tree)


def test_a_surface_that_opens_the_memory_itself_fails(tree):
    source = tree / "crates/surfaces/proxy/src/lib.rs"
    plant(source, "\nmod ", "\nuse permit_engine::{Agent, for_owner::Memory};\nmod ")
    assert check(tree) == "surfaces/proxy must not name for_owner, as lib.rs does\n"


@pytest.mark.parametrize(
    "line",
    ["use crate::agent::Step;", "use super::agent::Step;", "use crate::{config::{A, B}, Agent};"],
)
def test_a_circle_of_modules_fails(tree, line):
    plant(tree / "crates/core/engine/src/blocking.rs", "\nuse ", f"\n{line}\nuse ")
    assert "the modules of core/engine import in a circle" in check(tree)


def test_a_dependency_that_the_workspace_renames_fails(tree):
    table = "[workspace.dependencies]\n"
    plant(tree / "Cargo.toml", table, f'{table}keeper = {{ package = "permit-owner" }}\n')
    manifest = tree / "crates/surfaces/proxy/Cargo.toml"
    plant(manifest, DEPENDENCIES, f"{DEPENDENCIES}keeper.workspace = true\n")
    assert "surfaces/proxy must not reach core/owner" in check(tree)


@pytest.mark.parametrize(
    ("file", "line", "complaint"),
    [
        ("lib.rs", "pub use memory::Memory;", "must export Memory only in for_owner"),
        ("lib.rs", "pub use home::*;", "only in for_owner"),
        ("error.rs", "use crate::for_owner::Memory;", "must not use for_owner"),
    ],
)
def test_another_way_out_of_the_engine_fails(tree, file, line, complaint):
    with (tree / "crates/core/engine/src" / file).open("a") as source:
        print(line, file=source)
    assert complaint in check(tree)
