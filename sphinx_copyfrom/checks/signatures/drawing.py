"""Show signatures, with the parameters that differ marked."""

from collections.abc import Collection, Sequence

from .parsing import ARGS, KEYWORD_ONLY, POSITIONAL_ONLY, Parameter

_WIDTH = 100


def _parts(parameters: Sequence[Parameter]) -> list[tuple[str, str]]:
    """Each piece of text, with the name of the parameter that it shows."""
    parts = []
    for before, parameter in zip([None, *parameters], [*parameters, None], strict=True):
        was, now = before and before.kind, parameter and parameter.kind
        if was == POSITIONAL_ONLY != now:
            parts.append(("/", ""))
        if now == KEYWORD_ONLY and was not in (KEYWORD_ONLY, ARGS):
            parts.append(("*", ""))
        if parameter:
            parts.append(
                (f"[{parameter}]" if parameter.bracketed else str(parameter), parameter.name)
            )
    return parts


def one_line(name: str, parameters: Sequence[Parameter]) -> str:
    return f"{name}({', '.join(text for text, _ in _parts(parameters))})"


def marked(
    sign: str, name: str, parameters: Sequence[Parameter], names: Collection[str]
) -> list[str]:
    rows = [[f"{name}(", " " * (len(name) + 1)]]
    parts = _parts(parameters)
    for number, (text, parameter) in enumerate(parts, 1):
        if number > 1 and len(rows[-1][0]) + len(text) > _WIDTH:
            rows.append(["    ", "    "])
        gap = ", " if number < len(parts) else ""
        rows[-1][0] += text + gap
        rows[-1][1] += ("^" if parameter in names else " ") * len(text) + " " * len(gap)
    rows[-1][0] += ")"
    lines = (line.rstrip() for text, marks in rows for line in (f"{sign} {text}", f"? {marks}"))
    return [line for line in lines if line != "?"]
