"""Nothing that a tool or a model says is dropped, cut or rounded in silence, on any surface."""

import json
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from mcp.types import CallToolResult, EmbeddedResource, ImageContent, TextContent

from harness import DEADLINE, INTEROP, MODERN, Host, envelope, succeeded
from model import Raw, Say, chat
from permit_memory import Invalid, Memory
from proxied import READ, RECALL, Chat

LONG = ["25000000000000000001", "0.123456789012345678"]
ROUNDING = "cannot be passed on without rounding"
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
LETTER = {"type": "resource", "resource": {"uri": "file:///a", "text": "Dear Bo"}}
NOT_TEXT = "a handle holds only text, and it has other content (image)"
ACCEPTING = [{"kind": "command", "command": "sh", "args": ["-c", "cat >&-; echo accept"]}]


def text(words):
    return {"type": "text", "text": words}


def stored(home):
    return {event["handle"]: event["text"] for event in home.events("untrusted")}


class Verbatim:
    """peers/verbatim.py behind the gateway, with a decider that accepts whatever it is asked."""

    def __init__(self, home, transport="stdio"):
        self.home, args = home, ["-S", INTEROP / "peers/verbatim.py", home.folder, transport]
        server = {"command": sys.executable, "args": args}
        if transport != "stdio":
            server = {"url": home.listener([sys.executable, *args])[1]}
        (home.folder / "received").touch()
        (home.folder / "result").write_text('{"content": []}')
        home.configure({"v": server | {"data_tools": ["read"]}}, deciders=ACCEPTING)
        self.host = Host(home)

    def read(self, result):
        written = result if isinstance(result, bytes) else json.dumps(result).encode()
        (self.home.folder / "result").write_bytes(written)
        return self.host.call("v__read")

    def at(self, reply, path, **more):
        return self.host.call("memory_query", path=path, **{"from": [reply["handle"]]}, **more)

    def sent(self):
        lines = (self.home.folder / "received").read_text().splitlines()
        calls = (json.loads(line, parse_float=str)["params"] for line in lines)
        return [call["arguments"] for call in calls if call["name"] == "send"]


@pytest.fixture(params=["stdio", "json", "events"])
def server(request, home):
    return Verbatim(home, request.param)


@pytest.fixture
def official(home):
    tools = ["typed_rows", "rows", "letter", "photo"]
    args = [INTEROP / "peers/official_results.py"]
    home.configure({"o": {"command": sys.executable, "args": args, "data_tools": tools}})
    return Host(home)


def test_a_resource_is_its_text_and_an_image_is_a_notice(home, official):
    assert home.held(official.call("o__letter")) == "Dear Bo"
    assert NOT_TEXT not in home.notices()
    assert official.call("o__photo") == succeeded("$h2")
    assert list(stored(home)) == ["$h1"]
    assert NOT_TEXT in home.notices()


def test_no_send_carries_an_empty_text_in_place_of_an_image(home):
    server = Verbatim(home)
    for content in ([IMAGE], [text(""), IMAGE]):
        image = server.read({"content": content})
        assert server.host.call("v__send", text=image["handle"])["status"] == "declined"
    assert server.sent() == []
    assert home.held(server.read({"content": [text("A cat"), IMAGE]})) == "A cat"
    assert home.notices().count(NOT_TEXT) == 3
    link = {"type": "resource_link", "uri": "https://example.com/a", "name": "a"}
    links = server.read({"content": [text("One link"), link]})
    assert home.held(server.at(links, "$[0].uri")) == link["uri"]


def test_a_blank_text_gives_way_to_structured_content(home):
    server, letter = Verbatim(home), {"body": "Dear Bo"}
    for content in ([text("")], [text(" "), text("\n")]):
        reply = server.read({"content": content, "structuredContent": letter})
        assert json.loads(home.held(reply)) == letter
        server.host.call("v__send", text=server.at(reply, "$.body")["handle"])
    assert server.sent() == [{"text": "Dear Bo"}] * 2
    empty_file = server.read({"content": [text("")], "structuredContent": {"result": ""}})
    assert home.held(empty_file) == ""
    too_wide = server.read({"content": [text("")], "structuredContent": [0] * 1_000_001})
    assert server.host.call("v__send", text=too_wide["handle"])["status"] == "declined"


def test_an_odd_part_costs_neither_the_text_nor_the_outcome(home, server):
    video = {"type": "video", "data": "AAAA"}
    for part, kind in ((video, "video"), ({"type": "audio"}, "audio"), (7, "no type")):
        for more in ({}, {"resultType": "complete"}):
            reply = server.read({"content": [text("Sent."), part]} | more)
            assert (home.held(reply), home.outcome(reply)) == ("Sent.", "succeeded")
        assert home.notices().count(f"it has other content ({kind})") == 2
    failed = server.read({"content": [text("Full."), video], "isError": True})
    assert (home.held(failed), home.outcome(failed)) == ("Full.", "failed")
    annotated = server.read({"content": [text("Sent.") | {"annotations": {"priority": "high"}}]})
    assert home.held(annotated) == "Sent."


def test_a_repeated_passage_is_imported_each_time_and_only_once(home):
    note = home.folder / "doses.md"
    note.write_text(f"Take 5 mg\n{'x' * 4200}\n\n" * 3)
    for counts in ((3, 0), (0, 3)):
        result = home.json("import", note)
        assert (result["stored"], result["known"]) == counts


def test_the_python_sdks_list_is_a_list_at_any_length(home, official):
    def asked(reply, **query):
        answer = official.call("memory_query", **{"from": [reply["handle"]]}, **query)
        return json.loads(home.held(answer))

    for tool in ("o__typed_rows", "o__rows"):
        for count in (1, 3):
            rows = official.call(tool, count=count)
            assert asked(rows, path="$[*].id") == [f"m{number}" for number in range(count)]
        assert asked(rows, question="all", kind="list") == json.loads(home.held(rows))
    for count in (0, 1, 2):
        rows = official.call("o__typed_rows", count=count)
        assert len(asked(rows, path="$")) == count
        assert asked(rows, path="$.result") == json.loads(home.held(rows))


def test_a_broken_character_costs_nothing_else(home, server):
    for ending in (rb"\ud83d", b"\xff"):
        cut = server.read(b'{"content": [{"type": "text", "text": "Hi %s"}]}' % ending)
        assert (home.held(cut), home.outcome(cut)) == ("Hi \ufffd", "succeeded")
    within = server.read({"content": [text(json.dumps({"body": "Hi \ud83d"}))]})
    assert home.held(server.at(within, "$.body")) == "Hi \ufffd"


def test_a_long_number_in_a_result_is_exact_or_its_call_is_refused(home, server):
    for number in LONG:
        row = f'{{"n": {number}, "small": 0.5}}'
        structured = f'{{"content": [], "structuredContent": {row}}}'.encode()
        for result in ({"content": [text(row)]}, structured):
            output = server.read(result)
            long, small = (server.at(output, f"$.{name}")["handle"] for name in ("n", "small"))
            assert server.host.call("v__send", amount=long)["status"] == "declined"
            assert server.host.call("v__send", text=long, amount=small)["status"] == "ok"
            assert server.sent()[-1] == {"text": number, "amount": "0.5"}
    assert len(server.sent()) == 4


@pytest.mark.parametrize("number", LONG)
def test_a_long_literal_is_refused_by_the_gateway(home, number):
    server = Verbatim(home)
    params = {"name": "v__send", "arguments": {"amount": 777}}
    call = {"jsonrpc": "2.0", "id": "long", "method": "tools/call", "params": params}
    server.host.write(json.dumps(call).replace("777", number).encode() + b"\n")
    assert f"{number} {ROUNDING}" in server.host.reply("long")["message"]

    params |= envelope({})
    headers = {"Authorization": f"Bearer {home.token()}", "Content-Type": "application/json"}
    headers |= {"Accept": "application/json, text/event-stream", "Mcp-Protocol-Version": MODERN}
    headers |= {"Mcp-Method": "tools/call", "Mcp-Name": "v__send"}
    connection = HTTPConnection(urlsplit(home.serve()[1]).netloc, timeout=DEADLINE)
    connection.request("POST", "/mcp", json.dumps(call).replace("777", number), headers)
    assert f"{number} {ROUNDING}" in connection.getresponse().read().decode()

    assert server.host.call("v__send", amount=2**64 - 1)["status"] == "ok"
    assert server.sent() == [{"amount": 2**64 - 1}]


def peak_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) >> 10


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
@pytest.mark.parametrize("transport", ["json", "events"])
def test_30_mib_of_rows_from_a_url_take_bounded_memory(home, transport):
    server, row = Verbatim(home, transport), b'{"id":1,"name":"%s"},'
    start = b'{"content":[{"type":"text","text":"Rows"}],"structuredContent":{"rows":['
    for each, mib in ((row % b"Tea", 30), (row % (b"Tea" * 30), 30), (b"0,", 3), (row, 33)):
        reply = server.read(start + each * ((mib << 20) // len(each)) + b"0]}}")
        assert peak_mib(server.host.process) < 250
        fate = ("succeeded", "Rows") if mib < 32 else ("unknown", None)
        assert (home.outcome(reply), stored(home).get(reply["handle"])) == fate
    assert home.notices().count("its structured content is over the limit") == 3
    assert "over the limit of 33554432 bytes" in home.notices()
    assert home.held(server.read({"content": [text("next")]})) == "next"


@pytest.mark.parametrize(
    ("output", "held"),
    [
        ([LETTER], "Dear Bo"),
        ([{"type": "document", "source": {"type": "text", "data": "Dear Bo"}}], "Dear Bo"),
        ([IMAGE], None),
        ([text('{"id": 1}'), text('{"id": 2}')], '[{"id": 1},\n{"id": 2}]'),
        ([{"type": "invoice", "n": 2**70}], f'[{{"n":"{2**70}","type":"invoice"}}]'),
        ("Hi \ud83d", "Hi \ufffd"),
    ],
)
def test_a_result_through_the_proxy(home, proxy, model, dialect, output, held):
    talk = dialect(proxy.start()).user("Read it")
    model.will(Say(calls=[READ]))
    talk.run(talk.step()[1], output)
    assert proxy.fetch(talk.path, talk.body())[0] == 200
    assert model.seen[-1].replies == [{"status": "ok", "handle": "$h1"}]
    assert stored(home).get("$h1") == held
    assert (NOT_TEXT in home.notices()) == (held is None)


def test_a_long_literal_is_refused_by_the_proxy(proxy, model, dialect, stream):
    answer = model.answer

    def with_digits(seen):
        raw = answer(seen)
        # A stream spells the arguments in pieces of four characters.
        raw.body = raw.body.replace("7777", LONG[0]).replace("8888", LONG[1])
        return raw

    model.answer = with_digits
    model.will(Say(calls=[("read_inbox", {"nnn": number}) for number in (7777, 8888)]))
    assert dialect(proxy.start(), stream).user("Pay").step() == ("Fine.", [])
    for number, reply in zip(LONG, model.seen[-1].replies, strict=True):
        assert f"{number} {ROUNDING}" in reply["message"]


def completion(stream, contents, reason="stop"):
    whole = chat(Say(), 1)
    if not stream:
        parts = [part for each in contents for part in (each if each[0] != "p" else [text(each)])]
        whole["choices"][0] |= {"message": {"content": parts}, "finish_reason": reason}
        return Raw(200, json.dumps(whole))
    choices = [{"delta": {"content": each}} for each in contents] + [{"finish_reason": reason}]
    events = (f"data: {json.dumps(whole | {'choices': [each]})}\n\n" for each in choices)
    return Raw(200, "".join(events), {"Content-Type": "text/event-stream"})


def test_a_providers_content_in_parts_is_whole(proxy, model, stream):
    thinking = {"type": "thinking", "thinking": [text("Hm.")]}
    talk = Chat(proxy.start(), stream).user("Shall I pay?")
    model.will(completion(stream, [[thinking, text("Do not ")], "pay it."]))
    assert talk.step() == ("Do not pay it.", [])
    talk.user("Why?").step()
    assert model.seen[-1].history[-2]["content"] == "Do not pay it."


def test_an_answer_that_is_not_whole_does_not_pass_for_one(proxy, model, stream):
    def answered(*answer):
        model.will(completion(stream, *answer))
        talk = Chat(proxy, stream).user("Shall I pay?")
        return proxy.send(talk.path, talk.body()).getresponse().read().decode()

    proxy.start()
    assert "`image`, which is no text" in answered([[IMAGE]])
    assert "broke off with `error`" in answered(["pay"], "error")
    assert '"finish_reason":"length"' in answered(["pay"], "model_length")


def test_what_the_model_said_beside_a_memory_call_reaches_the_client(proxy, model, dialect, stream):
    talk = dialect(proxy.start(), stream).user("When is it?")
    model.will(Say("At three.", [RECALL]), Say("Anything else?"))
    assert talk.step()[0].replace("\n", "") == "At three.Anything else?"
    talk.user("No").step()
    assert model.seen[-1].raw.count("At three.") == 1
    assert len(model.seen[-1].replies) == 1


class Library:
    def __init__(self, home):
        self.memory, self.paid = Memory(home.path, decider=lambda _: "once"), []

        @self.memory.data_tool
        def read() -> object:
            return self.output

        @self.memory.sensitive_tool
        def pay(amount: float) -> None:
            self.paid.append(amount)

        self.read, self.pay = read, pay

    def returns(self, output):
        self.output = output
        return self.read()


def test_what_a_python_function_returns(home):
    library, rows = Library(home), [TextContent(type="text", text=f'{{"id":{n}}}') for n in (1, 2)]
    cases = [
        ("Hi \ud83d", "Hi \ufffd"),
        (b"caf\xc3\xa9", "café"),
        (CallToolResult(content=[EmbeddedResource(**LETTER)]), "Dear Bo"),
        (rows, '[{"id":1},\n{"id":2}]'),
        (ImageContent(**IMAGE), None),
        (b"\x89PNG", None),
        (object(), None),
    ]
    for output, held in cases:
        handle = library.returns(output)
        assert (stored(home).get(handle), home.outcome({"handle": handle})) == (held, "succeeded")
    for kind in ("image", "bytes", "a Python object"):
        assert f"other content ({kind})" in home.notices()
    body = library.memory.query("", library.returns({"body": "Hi \ud83d"}), path="$.body")
    pasted = library.memory.paste("Hi \ud83d")
    assert stored(home)[body] == stored(home)[pasted] == "Hi \ufffd"


def test_long_numbers_in_python(home):
    library = Library(home)
    with pytest.raises(Invalid, match=ROUNDING):
        library.pay(int(LONG[0]))
    assert ROUNDING in library.memory.call("pay", f'{{"amount": {LONG[1]}}}')["message"]
    long = library.memory.query("", library.returns({"n": int(LONG[0])}), path="$.n")
    assert stored(home)[long] == LONG[0]
    with pytest.raises(Invalid, match="does not fit"):
        library.pay(long)
    library.pay(0.1 + 0.2)
    assert library.paid == [0.1 + 0.2]
