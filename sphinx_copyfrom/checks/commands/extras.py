"""Does the project have the extras that an installer is asked for?"""

import re
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name

from ...projects.metadata import Metadata
from ...worker.inspection.spelling import likely_meant
from ..usage.uses import Fault, Word
from .arguments import UNKNOWN_OPTION
from .shell import unquoted

_INSTALLS = re.compile(
    r"\b(pip[\d.x]*|pipenv|uv|uv tool|poetry|pdm|rye) (-\S+ )*(install|add|run)\b|^uvx "
)
# With an exact version or an upper bound, it asks for a release that may have had other extras.
_REQUIREMENT = re.compile(
    r"""["']?(?P<name>[\w.-]+)["']?\\?\[(?P<extras>[\w., -]+)\\?\](?![ "']*(==|<|~=))"""
)
_PLACEHOLDER = re.compile(
    r"(extra|feature|option|name|group)s?([-_]?(\d|[a-z]|names?))?|[A-Z_\d]+|\.+|foo|bar|xxx"
)


def extras_asked(words: Sequence[Word], project: Metadata) -> Iterator[Word]:
    if not _INSTALLS.search(" ".join(map(unquoted, words))):
        return
    for word in words:
        match = _REQUIREMENT.match(word.text)
        if match and (match["name"] == "." or canonicalize_name(match["name"]) == project.name):
            for extra in re.finditer(r"[^, ]+", match["extras"]):
                if not _PLACEHOLDER.fullmatch(extra[0]):
                    yield Word(
                        extra[0], word.line, word.column + match.start("extras") + extra.start()
                    )


def extra_fault(extra: Word, project: Metadata) -> Fault | None:
    known = project.extras or ()
    if canonicalize_name(extra.text) in known:
        return None
    similar = likely_meant(extra.text, known)
    hint = f"did you mean {similar}?" if similar else f"it has {', '.join(known) or 'none'}"
    message, subject = (
        f"{project.name} has no extra {extra.text!r}",
        f"{project.name}[{extra.text}]",
    )
    return Fault(UNKNOWN_OPTION, extra, message, hint, subject, similar, similar)
