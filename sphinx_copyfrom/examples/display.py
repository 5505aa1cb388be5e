"""The code that a page shows."""

from dataclasses import dataclass
from functools import lru_cache

from ..sources.document import CodeBlock
from .directives import without_tool_comments
from .lines import Line, Role, classify, has_prompts


@dataclass(frozen=True)
class Shown:
    code: str
    language: str


@lru_cache(maxsize=16)  # the checks of one reference each ask for it
def show(block: CodeBlock, *, script: bool = False) -> Shown:
    """With `script`, prompts are dropped and output becomes comments."""
    if not block.is_python:
        return Shown("\n".join(block.lines), block.language)
    prompts = has_prompts(block.lines)
    shown: list[str] = []
    dropped = False
    for line in classify(block.lines):
        text = _text(line, script and prompts)
        # A dropped line must not leave two blank lines together.
        if text is not None and (text or not dropped or (shown and shown[-1])):
            shown.append(text)
        dropped = text is None
    return Shown("\n".join(shown).strip("\n"), "pycon" if prompts and not script else "python")


def _text(line: Line, as_script: bool) -> str | None:
    if line.role is Role.OUTPUT:
        return f"# {line.code.replace('<BLANKLINE>', '')}".rstrip() if as_script else line.code
    body = (line.code + without_tool_comments(line.comment)).rstrip()
    if line.comment.strip() and not body:
        return None
    return (body if as_script else line.prompt + body).rstrip()
