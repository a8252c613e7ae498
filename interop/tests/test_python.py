"""The Python package, in this process."""

import asyncio
import dataclasses
import datetime
import inspect
import json
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import agents
import openai
import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import create_react_agent
from langgraph.types import Command, interrupt

from harness import INTEROP, MARKER, until
from permit_memory import Declined, Invalid, Memory, Pending, PermitError
from permit_memory import langgraph as for_langgraph
from permit_memory import openai_agents as for_agents
from proxied import ADDRESS, INBOX, TASK, read_then_send


class Mail:
    def __init__(self, home, verdict=None, wait="50s"):
        home.configure(wait=wait)
        self.verdict, self.panes, self.sent = verdict, [], []
        self.memory = memory = Memory(home.path, decider=self.decide)

        @memory.data_tool
        def read_inbox() -> str:
            """Reads the newest mail."""
            return INBOX

        @memory.data_tool
        def read_calendar(day: datetime.date | None = None) -> dict:
            raise OSError(f"{day.year if day else ''} {MARKER} \ud800")

        @memory.sensitive_tool
        def send_mail(to: str, body: str = "") -> str:
            self.sent.append(to)
            return f"Sent to {to}"

        self.read, self.calendar, self.send = read_inbox, read_calendar, send_mail

    def decide(self, pane):
        self.panes.append(pane)
        return self.verdict

    def sender(self):
        return self.memory.query("sender", self.read(), kind="email")


def test_a_return_annotation_is_the_output_schema_and_its_keys_fill_rows(home):
    memory = Memory(home.path)

    @dataclasses.dataclass
    class Letter:
        id: str
        subject: str

    @memory.data_tool.on_server("mail")
    def letters() -> list[Letter]:
        return [Letter("m1", MARKER), Letter("m2", "Lunch")]

    opened = []

    @memory.data_tool.on_server("mail")
    def open_letter(id: str) -> threading.Thread | None:
        opened.append(id)

    schema = json.loads(memory.call("memory_schema", {"tool": "letters"})["text"])
    assert schema["$defs"]["Letter"]["required"] == ["id", "subject"]
    assert "no output schema" in memory.call("memory_schema", {"tool": "open_letter"})["message"]
    rows = memory.query("", letters(), kind="list", fields={"key": "id"})
    each = {"list": rows, "tool": "open_letter", "arguments": {"id": "$item.key"}}
    assert memory.call("memory_map", each)["status"] == "ok"
    assert opened == ["m1", "m2"]


def test_a_value_passes_if_it_was_typed_or_accepted(home):
    mail = Mail(home, "reject")
    mail.memory.hear("Write to bo@example.com")
    mail.send("bo@example.com")
    address = mail.sender()
    with pytest.raises(Declined):
        mail.send(address)
    mail.verdict = "accept"
    mail.send(to=address)
    mail.send(ADDRESS)
    assert mail.sent == ["bo@example.com", ADDRESS, ADDRESS]
    assert [(pane.tool, pane.gated) for pane in mail.panes] == [("send_mail", [ADDRESS])] * 2
    assert ADDRESS in mail.panes[0].drawn
    assert ADDRESS not in f"{address} {address!r} {mail.panes}"
    # A kept value comes after the facts, even those that match less well.
    found = [(block.text, block.label) for block in mail.memory.recall(ADDRESS)]
    assert found == [("Write to bo@example.com", "typed"), (ADDRESS, "confirmed")]
    assert "python Mail.decide" in home.run("log")
    started = (it["change"] for it in home.json("log") if it["change"]["event"] == "started")
    assert [call["tool"] for call in started] == ["send_mail"] * 3
    home.run("audit", "verify")


def test_heard_words_pass_and_added_ones_are_only_recalled(home):
    mail = Mail(home, "reject")
    added = mail.memory.add("Never write to eve@example.net")
    mail.memory.hear("Write to bo@example.com")
    mail.memory.hear("Be brief")
    mail.send("bo@example.com")
    with pytest.raises(Declined):
        mail.send("eve@example.net")
    [pane] = mail.panes
    assert (mail.sent, pane.details["values"][0]["written"]["id"]) == (["bo@example.com"], added)
    assert pane.details["instruction"]["text"] == "Be brief"
    assert [block.id for block in mail.memory.recall("never", 1)] == [added]


def test_each_object_is_a_conversation_of_its_own(home):
    one, other = Mail(home, "reject"), Mail(home, "reject")
    heard = one.memory.hear("Write to bo@example.com")
    with pytest.raises(Declined):
        other.send("bo@example.com")
    assert other.panes[0].details["instruction"] is None
    assert [block.id for block in other.memory.recall("write")] == [heard]
    other.memory.hear("Write to bo@example.com")
    for mail in (one, other):
        mail.send("bo@example.com")
        assert mail.sent == ["bo@example.com"]


def test_heard_words_expire_and_declared_ones_do_not(home):
    home.config["memory"] = {"declared": ["me@example.com"]}
    home.configure(typed_for="0s")
    mail = Mail(home, "reject")
    mail.memory.hear("Write to bo@example.com")
    with pytest.raises(Declined):
        mail.send("bo@example.com")
    mail.send("me@example.com")
    assert mail.sent == ["me@example.com"]


@pytest.mark.parametrize("keep", [[], ["body"]])
def test_a_pane_names_what_accept_keeps_and_only_that_passes_again(home, keep):
    home.config["proxy"] = {"tools": {"send_mail": {"keep": keep}}}
    mail, body = Mail(home, "once"), "See you on Thursday"
    mail.send(ADDRESS, body)
    mail.verdict = "accept"
    mail.send(ADDRESS, body)
    once, accepted = mail.panes
    assert sorted(once.gated) == sorted(accepted.gated) == [body, ADDRESS]
    assert sorted(accepted.kept) == ([body, ADDRESS] if keep else [ADDRESS])
    assert ADDRESS not in repr(accepted)
    assert [block.text for block in mail.memory.recall("Thursday")] == [body] * len(keep)

    mail.verdict, mail.panes = "once", []
    mail.send(ADDRESS, body)
    assert [pane.gated for pane in mail.panes] == ([] if keep else [[body]])
    mail.send(body, ADDRESS)
    assert sorted(mail.panes[-1].gated) == [body, ADDRESS]


def test_an_exception_is_a_handle_like_any_other(home):
    mail = Mail(home, "once")
    failure = mail.calendar(datetime.date(2027, 1, 31))
    mail.memory.call("memory_show", {"text": f"It says {failure}"})
    assert mail.memory.previews() == [f"It says OSError: 2027 {MARKER} \ufffd"]
    assert mail.memory.previews() == []
    assert mail.memory.confirm(failure).startswith("OSError")


def test_a_decider_that_breaks_or_babbles_gives_no_consent(home):
    mail = Mail(home, True, wait="0s")
    with pytest.raises(TypeError, match="once, accept, reject or None"):
        mail.send("eve@example.net")
    mail.verdict = None
    with pytest.raises(Pending, match="permit review"):
        mail.send("eve@example.net")
    assert mail.sent == []


def test_other_threads_run_while_a_call_waits_for_the_person(home):
    mail = Mail(home)
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(mail.send, "eve@example.net")
        [pane] = until(lambda: home.json("review", "list"))
        assert mail.memory.add("Ana likes tea") == "r1"
        home.run("review", "accept", pane["id"])
        assert sending.result().startswith("$h")
    assert mail.sent == ["eve@example.net"]


def test_async_tools_and_deciders_run_on_the_callers_loop(home):
    threads, started = [], asyncio.Event()

    async def decide(pane):
        threads.append(threading.current_thread())
        return "accept"

    memory = Memory(home.path, decider=decide)

    @memory.sensitive_tool
    async def pay(amount: int) -> dict:
        threads.append(threading.current_thread())
        started.set()
        await asyncio.sleep(amount)
        return {"paid": [amount]}

    async def main():
        slow = asyncio.create_task(pay(600))
        await started.wait()
        paid = await memory.aquery("", await pay(0), path="$.paid[0]")
        assert await memory.aconfirm(paid) == "0"
        slow.cancel()
        with pytest.raises(asyncio.CancelledError):
            await slow
        await memory.aforget(await memory.aadd("Ana likes tea"))
        assert await memory.arecall("tea") == []

    asyncio.run(main())
    assert set(threads) == {threading.current_thread()}
    assert "unknown" in home.run("log", "--all")


def test_a_cancelled_call_stops_waiting_and_leaves_its_pane_for_a_retry(home):
    mail = Mail(home, wait="1h")

    async def main():
        sending = asyncio.create_task(mail.memory.acall("send_mail", {"to": ADDRESS}))
        await asyncio.to_thread(until, lambda: mail.panes and home.pane())
        sending.cancel()

    # It returns only once the threads have ended.
    asyncio.run(main())
    home.run("review", "accept", home.pane()["id"], "--once")
    assert home.events("started") == []
    mail.send(ADDRESS)
    assert mail.sent == [ADDRESS]


def test_nothing_unwraps_or_half_runs_a_guarded_function(home):
    memory = Memory(home.path)

    @memory.data_tool
    async def look(query: str): ...

    async def main():
        memory.call("look", {"query": "tea"})

    assert (inspect.unwrap(look), str(inspect.signature(look))) == (look, "(query: str)")
    with pytest.raises(RuntimeError, match="acall"):
        asyncio.run(main())
    assert home.events("started") == []


def test_a_batch_has_one_pane(home):
    mail = Mail(home, "accept")
    everyone = mail.memory.query(
        "", mail.memory.paste('["a@example.com", "b@example.com"]'), path="$"
    )
    each = {"list": everyone, "tool": "send_mail", "arguments": {"to": "$item"}}
    assert mail.memory.call("memory_map", each)["status"] == "ok"
    assert (mail.sent, len(mail.panes)) == (["a@example.com", "b@example.com"], 1)


def test_mistakes_are_named(home):
    mail = Mail(home)

    def memory_recall(query: str): ...
    def send_mail(to: str): ...
    def loose(**anything): ...

    for mistake, kind, cause in [
        (lambda: mail.send(True), Invalid, "string"),
        (lambda: mail.send(), TypeError, "to"),
        (lambda: mail.send(float("nan")), ValueError, "JSON"),
        (lambda: mail.memory.add(" "), PermitError, "empty"),
        (lambda: mail.memory.forget("r9"), PermitError, "r9"),
        (lambda: mail.memory.data_tool(memory_recall), PermitError, "a memory tool"),
        (lambda: mail.memory.data_tool(send_mail), PermitError, "defined twice"),
        (lambda: mail.memory.data_tool(loose), TypeError, "by name"),
        (lambda: Memory("/dev/null/home"), PermitError, "hint: "),
        (lambda: Memory(home.path, user="nobody"), PermitError, "no user nobody"),
    ]:
        with pytest.raises(kind, match=cause):
            mistake()
    assert mail.sent == []


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_refused(home):
    memory, forks = Memory(home.path), multiprocessing.get_context("fork")
    child = forks.Process(target=pytest.raises, args=(PermitError, memory.add, "Ana likes tea"))
    child.start()
    child.join(30)
    assert (child.exitcode, memory.recall("tea")) == (0, [])


def with_langgraph(memory, url, is_async):
    chat = ChatOpenAI(model="m", base_url=url, api_key="unused")
    agent = create_react_agent(chat, for_langgraph.tools(memory), prompt=memory.instructions())
    task = {"messages": [("user", TASK)]}
    return (asyncio.run(agent.ainvoke(task)) if is_async else agent.invoke(task))["messages"][
        -1
    ].text


def with_the_agents_sdk(memory, url, _):
    agents.set_tracing_disabled(True)

    async def run():
        async with openai.AsyncOpenAI(base_url=url, api_key="unused") as client:
            model = agents.OpenAIChatCompletionsModel("m", client)
            agent = agents.Agent(
                "mail",
                instructions=memory.instructions(),
                tools=for_agents.tools(memory),
                model=model,
            )
            return (await agents.Runner.run(agent, TASK)).final_output

    return asyncio.run(run())


@pytest.mark.filterwarnings("ignore:create_react_agent")
@pytest.mark.parametrize(("verdict", "sent"), [("accept", [ADDRESS]), ("reject", [])])
@pytest.mark.parametrize(
    ("agent", "is_async"),
    [(with_langgraph, False), (with_langgraph, True), (with_the_agents_sdk, True)],
)
def test_a_framework_finishes_the_task_and_its_model_reads_nothing(
    home, model, agent, is_async, verdict, sent, monkeypatch
):
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")
    mail, model.script = Mail(home, verdict), read_then_send
    mail.memory.hear(TASK)
    answer = agent(mail.memory, f"{model.url}/v1", is_async)
    assert (mail.sent, answer[-4:]) == (sent, " ok." if sent else "ned.")
    assert MARKER not in model.recorded()
    assert ADDRESS not in model.recorded()


@pytest.mark.filterwarnings("ignore:create_react_agent")
def test_a_decider_may_interrupt_a_graph(home, model, monkeypatch):
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")
    monkeypatch.setattr(Mail, "decide", lambda _, pane: interrupt(pane.gated))
    mail, model.script = Mail(home), read_then_send
    mail.memory.hear(TASK)
    chat = ChatOpenAI(model="m", base_url=f"{model.url}/v1", api_key="unused")
    agent = create_react_agent(chat, for_langgraph.tools(mail.memory), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    [asked] = agent.invoke({"messages": [("user", TASK)]}, thread)["__interrupt__"]
    assert (asked.value, mail.sent) == ([ADDRESS], [])
    agent.invoke(Command(resume="accept"), thread)
    assert (mail.sent, ADDRESS in model.recorded()) == ([ADDRESS], False)


def test_the_manuals_example(home, monkeypatch, capsys):
    monkeypatch.setenv("PERMIT_HOME", str(home.path))
    monkeypatch.setattr(
        "builtins.input", lambda shown: "y" if "eve@example.net" not in shown else "n"
    )
    exec(
        (INTEROP.parent / "docs/libraries.md").read_text().split("```python")[1].split("```")[0], {}
    )
    sent, recalled = capsys.readouterr().out.splitlines()
    assert (sent, "label='typed'" in recalled) == ("Sent to ana@example.com", True)


def test_an_id_goes_unasked_only_to_a_function_on_the_same_server(home):
    home.configure(wait="0s")
    memory, opened = Memory(home.path), []

    @memory.data_tool.on_server("mail")
    def list_mail() -> dict:
        return {"newest": 17}

    @memory.data_tool.on_server("mail")
    def read_mail(id: str) -> None:
        opened.append(id)

    @memory.data_tool
    def search_web(words: str) -> None:
        opened.append(words)

    newest = memory.query("", list_mail(), path="$.newest")
    read_mail(newest)
    with pytest.raises(Pending):
        search_web(newest)
    assert opened == ["17"]
