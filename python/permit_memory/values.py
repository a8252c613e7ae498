"""What the memory takes and gives."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

#: `once` allows it this time only. `accept` also keeps the pane's `kept` values.
Verdict = Literal["once", "accept", "reject"]


class Handle(str):
    """Stands for content that the agent may not read. It is only its name, such as `$h7`."""

    __slots__ = ()


@dataclass(frozen=True)
class Block:
    id: str
    text: str
    label: Literal["typed", "confirmed", "community"]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Pane:
    """A request for a decision. It holds untrusted text, so keep it from the agent."""

    tool: str | None
    #: The exact text of each value that needs the decision.
    gated: list[str] = field(repr=False)
    #: The whole pane for a person, with untrusted text made inert.
    drawn: str = field(repr=False)
    #: The whole pane, as a `command` decider gets it.
    details: dict[str, Any] = field(repr=False)
    #: Those of `gated` that `accept` keeps. The agent can then read them, and a call's pass again
    #: at the same argument of this tool.
    kept: list[str] = field(default_factory=list, repr=False)


class _Status(TypedDict):
    status: Literal["ok", "declined", "pending", "invalid"]


class Reply(_Status, total=False):
    """All that the agent may be told of a call."""

    handle: str
    outcome: str
    found: bool
    text: str
    blocks: list[dict[str, Any]]
    message: str
