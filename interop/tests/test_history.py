"""`permit log` has every call to a sensitive tool, with why it needed no pane and how it ended."""

import shutil

from harness import INTEROP, Host

ANA, BO = "ana@example.com", "bo@example.org"
# What release 0.1.0 stored in a run of `make_calls`.
STORED_BY_0_1_0 = INTEROP / "samples/calls-0.1.0"
CALLS = [
    ("mail__send", [{"to": ANA}], "trusted", ["configuration"], "succeeded"),
    ("mail__send", [{"to": BO}], "pane", [], "succeeded"),
    ("mail__send", [{"to": BO}], "trusted", ["accepted"], "succeeded"),
    ("mail__fail", [{"to": ANA}], "trusted", ["configuration"], "failed"),
    ("mail__announce", [{}], "no_values", [], "succeeded"),
]


def make_calls(home):
    home.config["memory"] = {"declared": [ANA]}
    home.hostile("mail", {"data_tools": ["echo"], "danger_allow_empty_calls": ["announce"]})
    host = Host(home)
    host.call("mail__echo", to="a search")
    host.call("mail__send", to=ANA)
    asked = host.begin("mail__send", to=BO)
    home.run("review", "accept", home.pane()["id"])
    host.reply(asked)
    host.call("mail__send", to=BO)
    host.call("mail__fail", to=ANA)
    host.call("mail__announce")
    host.close()


def calls_in(log):
    started = (record["change"] for record in log if record["change"]["event"] == "started")
    return [
        (
            call["tool"],
            call["calls"],
            call["why"]["kind"],
            [block["basis"] for block in call["why"]["blocks"]],
            call["outcome"],
        )
        for call in started
    ]


def check_log(home):
    assert calls_in(home.json("log")) == CALLS
    assert calls_in(home.json("log", "--all"))[0][::2] == ("mail__echo", "data_tool", "succeeded")
    text = " ".join(home.run("log").split())
    for words in (
        f"mail__send ($h2) ran and succeeded. to: │ {ANA} It needed no pane: its values were "
        "declared in permit.toml (r1).",
        f"mail__send ($h3) ran and succeeded. to: │ {BO} Pane p1: accepted by you,",
        f"mail__send ($h4) ran and succeeded. to: │ {BO} It needed no pane: its values were "
        "confirmed on p1 (r2).",
        f"mail__fail ($h5) was tried, and failed. to: │ {ANA}",
    ):
        assert words in text
    assert "mail__echo" not in text


def test_the_log_has_every_sensitive_call_whatever_the_settings_become(home, database):
    home.config |= {"store": {"url": database}} if database else {}
    make_calls(home)
    check_log(home)
    home.config["servers"]["mail"] |= {
        "data_tools": ["send", "fail", "announce"],
        "danger_allow_empty_calls": [],
    }
    home.configure()
    check_log(home)
    assert calls_in(home.json("log", "--limit", "1")) == CALLS[-1:]


def test_the_log_has_the_calls_that_the_first_release_stored(home):
    shutil.copytree(STORED_BY_0_1_0, home.path, dirs_exist_ok=True)
    check_log(home)


def test_an_erased_call_keeps_its_tool_reason_and_outcome(home):
    make_calls(home)
    home.run("erase", f"text:{BO}")
    text = " ".join(home.run("log").split())
    assert BO not in text
    assert "($h3) ran and succeeded. Its values are no longer stored. Pane p1: accepted" in text
    assert "community" not in text
