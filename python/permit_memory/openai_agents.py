"""The memory's tools and yours, for the OpenAI Agents SDK."""

import json

from agents import FunctionTool, Tool

from .memory import Memory, hidden
from .values import ToolSpec


def tools(memory: Memory) -> list[Tool]:
    """Give the agent these and no others, and `memory.instructions()` in its instructions."""

    def guarded(spec: ToolSpec) -> FunctionTool:
        async def invoke(_: object, arguments: str) -> str:
            try:
                return json.dumps(await memory.acall(spec.name, arguments or "{}"))
            except Exception as error:
                return hidden(error)

        return FunctionTool(
            spec.name, spec.description, spec.schema, invoke, strict_json_schema=False
        )

    return [guarded(spec) for spec in memory.tools()]
