"""Plain functions as tools."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any, get_type_hints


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
            "output": output_schema(function),
        }


def output_schema(function: Callable[..., Any]) -> dict[str, Any] | None:
    """Of what its annotation says that it returns, if pydantic can describe that."""
    from pydantic import PydanticUserError, TypeAdapter

    try:
        returned = get_type_hints(function, include_extras=True).get("return", Any)
        # A handle holds the text of an MCP result, and not the result itself.
        if re.search(r"\bmcp(_types)?\.", repr(returned)):
            return None
        return TypeAdapter(returned).json_schema(mode="serialization", by_alias=True) or None
    except (NameError, PydanticUserError):
        return None


def dumped(arguments: dict[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(arguments, default=lambda it: json.loads(as_json(it)), allow_nan=False)
