"""What a function returns or raises, as the JSON text of an MCP tool result."""

import base64
import json
from typing import Any

from ._functions import as_json


def succeeded(value: object) -> str:
    """The function has run, so no value may make it count as failed."""
    if isinstance(value, str):
        return json.dumps({"content": [text(value)]})
    if isinstance(value, bytes | bytearray):
        return json.dumps({"content": [binary(value)]})
    try:
        if is_of_mcp(value) and hasattr(value, "content"):
            return json.dumps(wire_form(value))
        parts = value if isinstance(value, list) else [value]
        if parts and all(is_of_mcp(part) and hasattr(part, "type") for part in parts):
            return json.dumps({"content": [wire_form(part) for part in parts]})
        return json.dumps({"content": [text(written(value))]})
    except Exception:
        return json.dumps({"content": [{"type": f"a Python {type(value).__name__}"}]})


def failed(error: Exception) -> str:
    """An error's text may be a stranger's, so it too goes behind a handle."""
    return json.dumps({"content": [text(f"{type(error).__name__}: {error}")], "isError": True})


def whole(words: str) -> str:
    """With U+FFFD for each lone surrogate."""
    return words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def text(words: str) -> dict[str, str]:
    return {"type": "text", "text": words}


def binary(data: bytes | bytearray) -> dict[str, str]:
    try:
        return text(data.decode())
    except UnicodeDecodeError:
        return {"type": "bytes", "data": base64.b64encode(data).decode()}


def written(value: object) -> str:
    try:
        return as_json(value)
    except ValueError:
        # pydantic refuses a lone surrogate, which this escapes.
        return json.dumps(value, default=members)


def members(value: Any) -> Any:
    from pydantic import TypeAdapter

    plain = TypeAdapter(Any).dump_python(value)
    return json.loads(as_json(value)) if type(plain) is type(value) else plain


def is_of_mcp(value: object) -> bool:
    return type(value).__module__.partition(".")[0] in ("mcp", "mcp_types")


def wire_form(model: Any) -> Any:
    return json.loads(written(model.model_dump(by_alias=True, exclude_none=True)))
