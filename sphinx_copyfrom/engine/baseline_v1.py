"""Read baselines of version 1, which knew many findings by their English messages.

The patterns here match the messages as they were then. They never follow a later rewording.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..core.findings import Finding

_REPR = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TYPO_MARKS = {
    "a doubled opening bracket": "((",
    "a stray closing bracket": ")",
    "a curly quotation mark": "“",
    "a quotation mark that is not closed": "'",
    "a doubled comma": ",,",
    "a bracket that is not closed": "(",
}
_TYPO = re.compile("|".join([*_TYPO_MARKS, _REPR, r"(?<=no value after )\w+="]))
_NEXT_FAULT = re.compile(
    r"; (?='\w+' (?:should|is|defaults) |there is no |the order is |it omits )"
)
# In a subject of today, a default that the library does not give as a plain literal.
_COMPUTED = re.compile(r"""(?<=[( ])(\w+=)(?!(?:True|False|None)!=|b?['"]|[-\d]).+?(?=!=)""")


def _omitted(names: str, suffix: str = "") -> list[str]:
    return [f"-{name}{suffix}" for name in re.findall(r"\w+", names)]


def _omission(match: re.Match[str]) -> str:
    return f"{match[1]}({', '.join(_omitted(match[2]))})"


def _typos(match: re.Match[str]) -> str:
    marks = dict.fromkeys(_TYPO_MARKS.get(typo, typo) for typo in _TYPO.findall(match[2]))
    return " ".join([match[1], *marks])


def _fault_keys(text: str) -> list[str]:
    if match := re.fullmatch(r"'(\w+)' should be '(\w+)'", text):
        return [f"+{match[1]}", f"-{match[2]}"]
    if match := re.fullmatch(r"there is no parameter '(\w+)'", text):
        return [f"+{match[1]}"]
    if match := re.fullmatch(r"'(\w+)' is required, and has no default", text):
        return [f"+{match[1]}="]
    if match := re.fullmatch(r"'(\w+)' defaults to (.+), not (.+)", text, re.DOTALL):
        return [match.expand(r"\1=\2!=\3")]
    if match := re.fullmatch(r"it omits (?:the required |(the default of ))?(.+)", text):
        return _omitted(match[2], "=" if match[1] else "")
    return [text.removeprefix("the order is ").replace(", ", "<")]


def _differences(match: re.Match[str]) -> str:
    keys = (key for text in _NEXT_FAULT.split(match[2]) for key in _fault_keys(text))
    return f"{match[1]}({', '.join(sorted(keys))})"


_Subjects = dict[str, str | Callable[[re.Match[str]], str]]
_SIGNATURES: _Subjects = {
    r"the signature of (\S+) is \w+: (.+)": _differences,
    r"the value of (\S+) is (.+), not (.+)": r"\1=\2!=\3",
}
_PARAMETERS: _Subjects = {
    r"(\S+) has no parameter '(.+)'": r"\1(\2)",
    r"the parameters of (\S+) omit the required (.+)": _omission,
    r"(\S+)\(\) omits (.+)": _omission,
    r"the table says that (\S+) has no (.+), but it has": _omission,
}
# For each rule: a pattern of the old message, and the subject that such a finding has now.
_SUBJECTS: dict[str, _Subjects] = {
    "signature-mismatch": _SIGNATURES,
    "signature-incomplete": _SIGNATURES,
    "bad-signature": {r"the signature of (\S+) has (.+)": _typos},
    "parameter-list": _PARAMETERS,
    "parameter-table": _PARAMETERS,
    "wrong-kind": {
        r"(\S+) is a .+, but is documented as a (\w+) here": r"\1:\2",
        r"(\S+) is a .+, but is called here": r"\1()",
    },
    "inline-copy": {r"this code repeats the example of (.+)": r"\1"},
    "import-error": {r"importing (\w+)\S* .+": r"\1"},
    "missing-target": {r"there is no package '(\w+)' for .+": r"\1"},
    "bad-suppression": {
        rf"this comment names the unknown rule ({_REPR}).*": r"rule:\1",
        r"this comment names no rule": "rule",
        r"this comment gives no reason": "reason",
    },
    "stray-marker": {
        r"(.+) is not a dotted path with an optional :name": lambda m: f"target:{m[1][:60]}",
        r"the marker names no target": "target",
        r"the marker is misspelt": "spelling",
        r"the marker lacks its colon": "colon",
        r"the marker is not on a line of its own": "inside:line",
        r"the marker is part of an HTML block": "inside:html",
        r"markup made the marker part of a (.+)": lambda m: f"inside:{m[1].replace(' ', '_')}",
        r"the marker became an argument of the (.+) directive": r"inside:\1",
        r"a markup error hides the marker: .*": "inside:error",
        r"the copy-from directive is misspelt": "directive:spelling",
        r"the copy-from directive takes no content": "directive:content",
        r".+": "directive:option",  # the others were the words of docutils or MyST
    },
    "unreadable-page": {
        r"cannot be read: .*": "access",
        r"the page cannot be parsed: .*|the file is no notebook .*": "syntax",
        r"lists and quotations are nested .*": "depth",
        r".* has more than \S+ markers": "markers",
        r".* (is larger than|cells hold more than) .*": "size",
        r".+": "encoding",
    },
}


def migrated_subject(rule: str, stored: str) -> str:
    for pattern, subject in _SUBJECTS.get(rule, {}).items():
        if match := re.fullmatch(pattern, stored, re.DOTALL):
            return match.expand(subject) if isinstance(subject, str) else subject(match)
    return stored


def subject_among(finding: Finding, stored: Iterable[str]) -> str:
    """The first releases stored the value of a computed default, where we now have its source."""
    parts = _COMPUTED.sub("\\1\0", finding.subject).split("\0")
    if finding.rule != "signature-mismatch" or len(parts) == 1:
        return finding.subject
    pattern = re.compile(".+".join(map(re.escape, parts)))
    return next(filter(pattern.fullmatch, stored), finding.subject)


def without_columns(finding: Finding) -> Finding:
    """Equal findings on one line counted as one, and so share one entry."""
    return replace(finding, column=0, end_line=0, end_column=0, cell_column=None)
