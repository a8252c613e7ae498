"""Brings up the real servers, and leaves a pane open for each action of the week, to look at.

Usage, after interop/run has installed them:
    PERMIT_BIN=target/debug/permit target/interop/venv/bin/python interop/tests/open_panes.py FOLDER
Then use `permit --home FOLDER/home`, with `review` or `serve`. Accepting a pane runs its call for
as long as this runs. Ctrl-C or SIGTERM stops everything that it started.
"""

import contextlib
import signal
import sys
from pathlib import Path

from harness import Home
from week import TASKS, Agent, Unanswered
from workplace import Workplace


def main(folder: Path) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder.mkdir(parents=True)
    home = Home(folder)
    workplace = Workplace(home)
    try:
        workplace.init("--reader", "ollama")
        with (home.path / "permit.toml").open("a") as settings:
            settings.write('\n[gate]\nwait = "0s"\n')
        agent = Agent(home, on_pane=lambda _: None)
        for task in TASKS:
            with contextlib.suppress(Unanswered):
                task(agent)
        print(f"{len(home.panes())} panes are open in {home.path}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            signal.pause()
    finally:
        home.stop()
        workplace.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
