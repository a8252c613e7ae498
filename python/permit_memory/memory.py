"""The memory, and the gate in front of your tools."""

import asyncio
import functools
import json
import logging
import os
import shutil
import sysconfig
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, overload

from . import _native
from ._calls import Decider, Steps, checked, finish, finish_async, is_on_a_loop, steps
from ._functions import Function
from ._results import whole
from .errors import PermitError
from .values import Block, Handle, Reply, ToolSpec


class Guard:
    """A decorator. The function then runs only through the gate, and returns a handle."""

    def __init__(self, memory: "Memory", is_data: bool, server: str | None = None) -> None:
        self._memory, self._is_data, self._server = memory, is_data, server

    def on_server(self, server: str) -> "Guard":
        """Names the service behind a function.

        An id from one function's output may go unasked to a data tool of the same server. With no
        name, a function is a server of its own.
        """
        return Guard(self._memory, self._is_data, server)

    @overload
    def __call__(
        self, function: Callable[..., Awaitable[Any]]
    ) -> Callable[..., Coroutine[Any, Any, Handle]]: ...
    @overload
    def __call__(self, function: Callable[..., Any]) -> Callable[..., Handle]: ...
    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        tool = Function(function, self._is_data, self._server)
        self._memory._define(tool)

        def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Steps:
            return self._memory._steps(tool.name, tool.signature.bind(*args, **kwargs).arguments)

        def guarded(*args: Any, **kwargs: Any) -> Handle:
            return handle_in(finish(call(args, kwargs)))

        async def guarded_async(*args: Any, **kwargs: Any) -> Handle:
            return handle_in(await finish_async(call(args, kwargs)))

        wrapper = functools.wraps(function)(guarded_async if tool.is_async else guarded)
        # Whatever unwraps a function would get past the gate.
        del wrapper.__wrapped__
        vars(wrapper)["__signature__"] = tool.signature
        return wrapper


class Memory:
    """One user's memory, and one conversation with them: what this object has heard.

    Threads may share it, and other objects and processes its home.
    A `decider` takes the person's turn on each pane. With none, or if it returns None, the pane
    waits in `permit review`. Each method that begins with `a` is its namesake, for asyncio.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        decider: Decider | None = None,
        user: str | None = None,
    ) -> None:
        program = shutil.which("permit", path=sysconfig.get_path("scripts"))
        self._native, self._decider = _native.Memory(home, user, program), decider
        self._functions: dict[str, Function] = {}
        self._gate = self._native.gate("[]")
        #: Guards a function that only reads. The agent may pass it any literal.
        self.data_tool = Guard(self, is_data=True)
        #: Guards a function that acts. A value asks unless it was just heard, declared or kept.
        self.sensitive_tool = Guard(self, is_data=False)

    def add(self, text: str) -> str:
        """Stores **the user's own words** to be recalled. They authorise no call. Returns an id."""
        return self._native.add(text)

    def hear(self, text: str) -> str:
        """Stores **what the user has just typed**. Returns its id.

        For `gate.typed_for`, its words pass to this object's tools unasked. Panes quote it as the
        instruction.
        """
        return self._native.hear(text)

    def paste(self, text: str) -> Handle:
        """Stores anybody else's words, behind a handle."""
        return Handle(self._native.paste(whole(text)))

    def recall(self, query: str, limit: int = 10) -> list[Block]:
        """The best matches among what is typed, confirmed or promoted."""
        return [Block(**block) for block in json.loads(self._native.recall(query, limit))]

    def forget(self, id: str) -> None:
        self._native.forget(id)

    def previews(self) -> list[str]:
        """What the agent has shown since the last time. It is for the user, and never the agent."""
        return self._native.previews()

    def query(
        self,
        question: str,
        *within: str,
        kind: str | None = None,
        choices: Sequence[str] = (),
        path: str | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> Handle:
        """Takes a value out of these handles, or out of all that is stored, without reading it."""
        asked = {
            "question": question,
            "from": within,
            "kind": kind,
            "choices": choices,
            "path": path,
            "fields": dict(fields or {}),
        }
        return handle_in(self.call("memory_query", asked))

    def confirm(self, handle: str) -> str:
        """Asks to read a handle, and returns its text."""
        return checked(self.call("memory_confirm", {"handle": handle}))["text"]

    def remember(self, text: str) -> Handle:
        """Stores an agent's note. It is untrusted until it is confirmed."""
        return handle_in(self.call("memory_remember", {"text": text}))

    def instructions(self) -> str:
        """For the model's system prompt."""
        return str(json.loads(self._gate.catalog())["instructions"])

    def tools(self) -> list[ToolSpec]:
        """For the model: the memory's tools, and the guarded functions."""
        listed = json.loads(self._gate.catalog())["tools"]
        return [ToolSpec(it["name"], it["description"], it["schema"]) for it in listed]

    def call(self, tool: str, arguments: dict[str, Any] | str) -> Reply:
        """One call as the model wrote it. Give the model the reply, and nothing else.

        Give `arguments` as the model's JSON text if you can: `json.loads` rounds long decimals.
        """
        named = json.loads(arguments) if isinstance(arguments, str) else arguments
        called = self._functions.get(str(named.get("tool")) if tool == "memory_map" else tool)
        if called and called.is_async and is_on_a_loop():
            raise RuntimeError(f"{called.name} is async and a loop is running: use `await acall`")
        return finish(self._steps(tool, arguments))

    async def acall(self, tool: str, arguments: dict[str, Any] | str) -> Reply:
        return await finish_async(self._steps(tool, arguments))

    async def aadd(self, text: str) -> str:
        return await asyncio.to_thread(self.add, text)

    async def ahear(self, text: str) -> str:
        return await asyncio.to_thread(self.hear, text)

    async def apaste(self, text: str) -> Handle:
        return await asyncio.to_thread(self.paste, text)

    async def arecall(self, query: str, limit: int = 10) -> list[Block]:
        return await asyncio.to_thread(self.recall, query, limit)

    async def aforget(self, id: str) -> None:
        await asyncio.to_thread(self.forget, id)

    async def aquery(self, question: str, *within: str, **options: Any) -> Handle:
        return await asyncio.to_thread(self.query, question, *within, **options)

    async def aconfirm(self, handle: str) -> str:
        return checked(await self.acall("memory_confirm", {"handle": handle}))["text"]

    async def aremember(self, text: str) -> Handle:
        return await asyncio.to_thread(self.remember, text)

    def _steps(self, tool: str, arguments: dict[str, Any] | str) -> Steps:
        return steps(self._gate, self._functions, self._decider, tool, arguments)

    def _define(self, tool: Function) -> None:
        defined = [it.definition for it in (*self._functions.values(), tool)]
        self._gate = self._native.gate(json.dumps(defined))
        self._functions[tool.name] = tool


def handle_in(reply: Reply) -> Handle:
    return Handle(checked(reply)["handle"])


def hidden(error: Exception) -> str:
    """What a model may be told of a failure. The whole of it goes to the log."""
    logging.getLogger(__package__).error("a call through the memory failed", exc_info=error)
    return error.for_agent if isinstance(error, PermitError) else "The call failed. Tell the user."
