"""The manual: the tutorial's commands print what it shows, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import DEADLINE, INTEROP, PERMIT

ROOT = INTEROP.parent.resolve()
END = "-- end of the command --"
DATE = r"\d{4}-\d\d-\d\d"


def steps(page):
    """Each command of the page's `console` blocks, with the lines that are shown under it."""
    session = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S))
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", session, flags=re.M)[1:]]


def matches(shown, printed):
    """A line of `...` stands for any lines, and a date for any date."""
    shown, printed = (re.sub(DATE, "DATE", text) for text in (shown, printed))
    lines = shown.splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, printed) is not None


@pytest.fixture
def environment(tmp_path):
    """A newcomer's, once the tutorial's build has put permit on PATH."""
    (programs := tmp_path / "bin").mkdir()
    (programs / "permit").symlink_to(PERMIT)
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "HOME": str(tmp_path), "TMPDIR": str(tmp_path), "LANG": "C.UTF-8"}


def test_the_tutorial_prints_what_it_shows(environment):
    tutorial = steps((ROOT / "docs/tutorial.md").read_text())
    assert any("review accept" in command for command, _ in tutorial)
    script = "".join(f"{command}\necho '{END}'\n" for command, _ in tutorial)
    ran = subprocess.run(
        ["bash", "-ec", script],
        cwd=ROOT,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=5 * DEADLINE,
    )
    assert ran.returncode == 0, ran.stdout
    outputs = ran.stdout.split(f"{END}\n")[:-1]
    for (command, shown), printed in zip(tutorial, outputs, strict=True):
        assert matches(shown, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["mail_send"], "there is no tool mail_send"),
        (["memory_recall", "Ana"], "NAME=VALUE"),
        (["memory_query", "from=$h1"], "from takes a JSON array"),
    ],
)
def test_a_mistyped_call_is_explained(environment, words, cause):
    command = [sys.executable, ROOT / "examples/mail-assistant/play_agent.py", *words]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=DEADLINE)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert cause in ran.stderr


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_in_the_manual_resolves():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")]
    found = [(page, link) for page in pages for link in links(page)]
    assert any("#" in link for _, link in found)
    assert [f"{page.name}: {link}" for page, link in found if not resolves(page, link)] == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    listed = {link.partition("#")[0] for link in links(contents)}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == {contents.name}
