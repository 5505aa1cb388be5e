"""The rules, for people."""

from __future__ import annotations

from ..rules import LIBRARY, RULES, Rule

_PLACES = {
    "page": ("a page", "rst"),
    "docstring": ("a docstring", "rst"),
    "module": ("a module", "python"),
    "conf.py": ("the conf.py of UTF-8 pages", "python"),
    "baseline": ("a baseline", "text"),
}


def snippet_captions(rule: Rule) -> tuple[str, str]:
    return f"Bad, in {_PLACES[rule.file][0]}:", "Good:"


def rules_as_markdown() -> str:
    parts = [f"The pages below are about this module, `lib`:\n\n````python\n{LIBRARY}````"]
    for name, rule in RULES.items():
        parts += [f"## {name}", f"{rule.severity.capitalize()}. {rule.summary}"]
        for caption, snippet in zip(snippet_captions(rule), (rule.bad, rule.good), strict=True):
            parts += [caption, f"```{_PLACES[rule.file][1]}\n{snippet}\n```"]
    return "\n\n".join(parts) + "\n"
