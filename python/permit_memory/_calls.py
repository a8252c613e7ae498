"""One call, from the agent's words to its reply."""

import asyncio
import inspect
import json
import threading
from collections.abc import Awaitable, Callable, Generator
from functools import partial
from typing import Any

from . import _native
from ._functions import Function, dumped
from ._results import failed, succeeded
from .errors import Declined, Invalid, Pending
from .values import Pane, Reply, Verdict

Decider = Callable[[Pane], Verdict | Awaitable[Verdict | None] | None]
#: It yields work to be done, which may block or be a coroutine function, and is sent the result.
Steps = Generator[Callable[[], Any], Any, Reply]


def steps(
    gate: _native.Gate,
    functions: dict[str, Function],
    decider: Decider | None,
    tool: str,
    arguments: dict[str, Any] | str,
) -> Steps:
    step = yield from waiting(gate.begin, tool, dumped(arguments))
    kind, body = step.describe()
    while kind == "ask":
        verdict = (yield partial(decider, pane_of(body))) if decider else None
        if verdict not in (None, "once", "accept", "reject"):
            raise TypeError(f"a decider returns once, accept, reject or None, not {verdict!r}")
        name = getattr(decider, "__qualname__", type(decider).__qualname__)
        step = yield from waiting(step.answer, verdict, f"python {name}")
        kind, body = step.describe()
    if kind == "run":
        outputs: list[str] = []
        try:
            for name, resolved in json.loads(body):
                try:
                    outputs.append(
                        succeeded((yield partial(functions[name].validated, **resolved)))
                    )
                except Exception as error:
                    outputs.append(failed(error))
        except BaseException:
            step.deliver(outputs)
            raise
        body = yield partial(step.deliver, outputs)
    reply: Reply = json.loads(body)
    return reply


def waiting(
    work: Callable[..., _native.Step], *arguments: str | None
) -> Generator[Callable[[], Any], _native.Step, _native.Step]:
    """A thread cannot be cancelled, so it is told when nobody waits for it."""
    over = threading.Event()
    try:
        return (yield partial(work, *arguments, over.is_set))
    finally:
        over.set()


def pane_of(body: str) -> Pane:
    details, drawn = json.loads(body)
    gated = [value["text"] for value in details["values"] if value["gated"]]
    kept = [value["text"] for value in details["values"] if value["kept"]]
    return Pane(details["tool"], gated, drawn, details, kept)


def finish(call: Steps) -> Reply:
    resume: Callable[[], Callable[[], Any]] = partial(next, call)
    while True:
        try:
            work = resume()
        except StopIteration as end:
            reply: Reply = end.value
            return reply
        try:
            result = work()
            resume = partial(
                call.send, asyncio.run(awaited(result)) if inspect.isawaitable(result) else result
            )
        except BaseException as error:
            resume = partial(call.throw, error)


async def finish_async(call: Steps) -> Reply:
    resume: Callable[[], Callable[[], Any]] = partial(next, call)
    while True:
        try:
            work = resume()
        except StopIteration as end:
            reply: Reply = end.value
            return reply
        try:
            result = await asyncio.to_thread(guarded, work)
            resume = partial(call.send, await result if inspect.isawaitable(result) else result)
        except BaseException as error:
            resume = partial(call.throw, error)


def guarded(work: Callable[[], Any]) -> Any:
    """A future cannot carry a StopIteration."""
    try:
        return work()
    except StopIteration as error:
        raise RuntimeError("StopIteration") from error


def is_on_a_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


async def awaited(result: Awaitable[Any]) -> Any:
    return await result


def checked(reply: Reply) -> Reply:
    match reply["status"]:
        case "declined":
            raise Declined("the request was declined", "Ask the user what they want.")
        case "pending":
            raise Pending(
                "the pane has no answer yet", "Answer it in `permit review`, and call again."
            )
        case "invalid":
            raise Invalid(reply.get("message", "the call is invalid"), "Correct the call.")
    return reply
