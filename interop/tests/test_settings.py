"""Edits of permit.toml under running processes, and what a server's settings must not spill."""

import json
import re
import sys

import pytest

from harness import INTEROP, PACKAGES, Host, is_running, until
from model import Model, Say
from permit_memory import Memory, Pending, PermitError
from proxied import Chat

FILES = str(PACKAGES / "server-filesystem/dist/index.js")


def test_a_tool_taken_out_of_data_tools_asks_in_a_running_gateway(home):
    home.configure(wait="0s")
    server = home.hostile()
    host = Host(home)
    assert host.call("bad__echo", to="a")["status"] == "ok"
    home.config["servers"]["bad"]["data_tools"] = []
    home.configure()
    assert host.call("bad__echo", to="b")["status"] == "pending"

    (home.path / "permit.toml").write_text("[gate\n")
    refusal = host.response(host.begin("bad__echo", to="c"))["error"]
    assert "permit.toml has a mistake" in refusal["message"]
    assert "permit.toml, line 1" in host.close()
    assert server.calls("echo") == [{"to": "a"}]


def test_a_folder_taken_from_a_running_server_is_out_of_its_reach(home):
    wide = home.folder.resolve() / "wide"
    (wide / "narrow").mkdir(parents=True)
    (wide / "diary.txt").write_text("Dear diary")
    files = {"command": "node", "args": [FILES, wide], "data_tools": ["read_text_file"]}
    home.configure({"files": files})
    host = Host(home)
    before = host.call("files__read_text_file", path=str(wide / "diary.txt"))
    home.configure({"files": files | {"args": [FILES, wide / "narrow"]}})
    after = host.call("files__read_text_file", path=str(wide / "diary.txt"))
    assert (home.outcome(before), home.outcome(after)) == ("succeeded", "failed")
    assert "outside allowed directories" in home.held(after)
    assert "stopped" not in home.notices()


def test_only_an_edit_of_how_a_server_starts_restarts_it(home):
    server = home.hostile()
    host = Host(home)
    home.config["servers"]["bad"]["timeout"] = "50s"
    home.configure()
    host.call("bad__echo")
    [first] = server.pids()
    home.config["servers"]["bad"]["env"] = {"MODE": "2"}
    home.configure()
    assert home.outcome(host.call("bad__echo")) == "succeeded"
    assert (len(server.pids()), is_running(first)) == (2, False)


def test_an_edit_binds_a_library_that_is_open(home):
    home.config["memory"] = {"declared": ["me@example.com"]}
    home.configure(wait="0s")
    memory, sent = Memory(home.path), []

    @memory.sensitive_tool
    def send(to: str) -> None:
        sent.append(to)

    send("me@example.com")
    home.config["memory"] = {}
    home.configure()
    with pytest.raises(Pending):
        send("me@example.com")
    (home.path / "permit.toml").write_text("[gate\n")
    with pytest.raises(PermitError, match="line 1"):
        send("me@example.com")
    assert sent == ["me@example.com"]


def test_an_edit_binds_a_running_proxy(home, proxy, model):
    talk = Chat(proxy.start("reject"))
    with Model() as other:
        home.config["proxy"] |= {"openai_url": f"{other.url}/v1", "user_messages": "visible"}
        home.configure()
        other.will(Say("Elsewhere."))
        talk.user("I like tea.").step()
        other.shutdown()
    assert (len(model.seen), len(other.seen)) == (0, 1)
    assert home.json("recall", "tea") == []


def test_no_doc_or_example_has_the_proxy_take_messages_as_typed():
    """Behind a host or a chat box, attachments and the model's own summaries are user messages."""
    root = INTEROP.parent
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("crates/cli/src/**/*.rs")]
    files += [it for it in root.glob("examples/**/*") if it.suffix in (".md", ".toml", ".py")]
    assert any("user_messages" in file.read_text() for file in files)
    # Prose that explains the setting has it in backticks.
    setting = re.compile(r"(?<!`)user_messages\W{1,8}typed")
    assert [file for file in files if setting.search(file.read_text())] == []


@pytest.mark.parametrize("folder", [".", "${workspaceFolder}"])
def test_a_user_wide_file_server_gets_the_hosts_project(home, monkeypatch, folder):
    user = home.folder.resolve()
    (project := user / "project").mkdir()
    servers = {"files": {"command": "node", "args": [FILES, folder]}}
    (user / ".claude.json").write_text(json.dumps({"mcpServers": servers}))
    (home.path / "permit.toml").unlink()
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.chdir(project)
    home.run("init", str(user / ".claude.json"), "--trust-hints")

    for started_in, is_exposed in [(project, False), (user, True)]:
        monkeypatch.chdir(started_in)
        allowed = home.held(Host(home).call("files__list_allowed_directories"))
        assert allowed.splitlines()[1:] == [str(started_in)]
        assert ("holds permit's home" in home.notices()) == is_exposed

    # A host that starts its servers in the user's folder names the project instead.
    monkeypatch.setenv("PERMIT_PROJECT", str(project))
    allowed = home.held(Host(home).call("files__list_allowed_directories"))
    assert allowed.splitlines()[1:] == [str(project)]


def test_a_password_in_args_is_in_neither_the_log_nor_a_backup(home):
    dies = home.folder / "dies.py"
    dies.write_text("import sys\nsys.exit(f'cannot log in with {sys.argv[1:]}')")
    args = [dies, "--password", "hunter2", "imap://ana:swordfish@mail.example.com"]
    home.configure({"mail": {"command": sys.executable, "args": args}})
    home.hostile(settings={"env": {"KEY": "PLANTED-7f3a"}})
    host = Host(home)
    assert home.outcome(host.call("bad__fail")) == "failed"
    until(lambda: "cannot log in with ['--password', '[hidden]', '[hidden]']" in home.notices())
    home.run("backup", "create", str(home.folder / "backup.db"))
    kept = [host.close(), home.run("log", "--all", "--json")]
    kept += [(home.folder / "backup.db").read_text("latin-1")]
    assert not re.search("hunter2|swordfish|PLANTED-7f3a", "".join(kept))


def test_a_deciders_url_is_not_logged(home):
    hook = "https://hooks.example.com/hunter2"
    home.configure(deciders=[{"kind": "command", "command": "false", "args": [hook]}])
    home.hostile()
    assert Host(home).call("bad__send", to="bo@example.com")["status"] == "declined"
    assert "A decider failed" in home.notices()
    assert "hunter2" not in home.run("log", "--all", "--json")
