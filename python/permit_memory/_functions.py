"""Plain functions as tools."""

import inspect
import json
from collections.abc import Callable
from typing import Any


def as_json(value: object) -> str:
    from pydantic_core import to_json

    return to_json(value).decode()


class Function:
    def __init__(self, function: Callable[..., Any], is_data: bool, server: str | None) -> None:
        # Imported late, since the `permit` command needs none of it.
        from pydantic import TypeAdapter, validate_call

        self.name, self.signature = function.__name__, inspect.signature(function)
        for each in self.signature.parameters.values():
            if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                raise TypeError(f"a tool takes its arguments by name, and {self.name} has `{each}`")
        self.is_async = inspect.iscoroutinefunction(function)
        self.validated = validate_call(function)
        self.definition = {
            "name": self.name,
            "description": inspect.getdoc(function) or "",
            "schema": TypeAdapter(function).json_schema(),  # type: ignore[arg-type]
            "is_data": is_data,
            "server": server,
        }


def dumped(arguments: dict[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(arguments, default=lambda it: json.loads(as_json(it)), allow_nan=False)
