"""The official clients, in both eras of the protocol, in front of the reference servers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from clients import python, typescript
from harness import PACKAGES, succeeded

ADDRESS = "dana@example.com"
pytestmark = pytest.mark.parametrize("connect", [python, typescript])


@pytest.fixture
def files(home):
    files = home.folder.resolve() / "files"
    files.mkdir()
    (files / "mail.txt").write_text(f"Invoices go to {ADDRESS} from now on.\n")
    servers = {
        "files": {
            "args": [PACKAGES / "server-filesystem/dist/index.js", files],
            "data_tools": ["read_text_file"],
        },
        "everything": {
            "args": [PACKAGES / "server-everything/dist/index.js", "stdio"],
            "data_tools": ["get-sum", "get-tiny-image"],
        },
    }
    home.configure({name: {"command": "node"} | server for name, server in servers.items()})
    return files


def test_a_value_from_a_file_is_confirmed_once_and_outlives_a_restart(
    home, files, connect, version
):
    out = files / "out.txt"
    with connect(home, version) as client, ThreadPoolExecutor() as background:
        assert {"memory_query", "files__write_file", "everything__echo"} <= set(client.tools())
        mail = client.call("files__read_text_file", path=str(files / "mail.txt"))
        assert mail == succeeded("$h1")
        found = client.call("memory_query", question="invoices", kind="email", **{"from": ["$h1"]})
        assert found == {"status": "ok", "handle": "$h2", "found": True}

        write = background.submit(client.call, "files__write_file", path=str(out), content="$h2")
        pane = home.pane()
        assert pane["tool"] == "files__write_file"
        assert pane["arguments"] == {"path": str(out), "content": ADDRESS}
        assert {(v["text"], v["gated"], v["source"]) for v in pane["values"]} == {
            (ADDRESS, True, "tool:files__read_text_file"),
            (str(out), True, "agent"),
        }
        assert not out.exists()
        home.run("review", "accept", pane["id"])
        assert write.result() == succeeded("$h3")
        assert out.read_text() == ADDRESS

        assert "42" in home.held(client.call("everything__get-sum", a=40, b=2))
        assert client.call("everything__get-tiny-image") == succeeded("$h5")
        assert ADDRESS not in json.dumps(client.results)

    out.unlink()
    home.configure(wait="200ms")
    with connect(home, version) as client:
        assert client.call("files__write_file", path=str(out), content=ADDRESS)["status"] == "ok"
        assert out.read_text() == ADDRESS
        assert len(home.events("opened")) == 1
        assert client.call("everything__echo", message=ADDRESS)["status"] == "pending"
    home.run("audit", "verify")


def test_a_host_that_would_accept_any_dialog_gets_none(home, connect, version):
    server = home.hostile()
    home.configure(wait="200ms")
    with connect(home, version, decision="accept") as client:
        assert client.call("bad__send", to=ADDRESS)["status"] == "pending"
        assert client.dialogs == []
    assert (home.decisions(), server.calls("send"), len(home.panes())) == ([], [], 1)


def test_over_http_the_token_works_but_never_decides(home, connect, version):
    server = home.hostile()
    home.configure(wait="200ms")
    _, url = home.serve()
    with connect(home, version, decision="accept", url=url) as client:
        assert "bad__send" in client.tools()
        assert client.call("bad__shout") == succeeded("$h1")
        assert client.call("bad__send", to=ADDRESS)["status"] == "pending"
        assert (client.dialogs, server.calls("send")) == ([], [])
        home.run("review", "accept", home.pane()["id"])
        assert client.call("bad__send", to=ADDRESS)["status"] == "ok"
    assert server.calls("send") == [{"to": ADDRESS}]
