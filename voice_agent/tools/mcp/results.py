"""A tool's result, as text for the model."""

import json

from mcp import types


def as_text(result: types.CallToolResult) -> str:
    parts = [_part(block) for block in result.content]
    structured = result.structured_content
    # Servers are asked to repeat a structured result as text, and a plain value comes wrapped.
    if structured is not None and not any(_repeats(part, structured) for part in parts):
        parts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(parts) or "The tool finished, and returned nothing."


def _part(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"[link to {block.name}: {block.uri}]"
    if isinstance(block, types.EmbeddedResource):
        resource = block.resource
        return resource.text if isinstance(resource, types.TextResourceContents) else f"[file {resource.uri}]"
    return f"[{block.type} ({block.mime_type}), which cannot be passed on]"


def _repeats(text: str, structured: object) -> bool:
    wrapped = list(structured.values()) if isinstance(structured, dict) and len(structured) == 1 else []
    try:
        return text in wrapped or json.loads(text) in (structured, *wrapped)
    except (ValueError, RecursionError):
        return False
