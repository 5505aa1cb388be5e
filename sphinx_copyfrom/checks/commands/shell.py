"""Split the text of a shell block into commands. Nothing is expanded, and nothing is run."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..usage.uses import Word

SHELL_LANGUAGE = re.compile(
    r"(ba|z|c|k|fi|power|pw)?sh(ell)?([-_]?session)?|console|terminal|bat(ch)?|cmd|doscon|ps1(con)?"
)
_PROMPT = re.compile(
    r"\s*(\([\w.-]+\) ?)?([\w.-]+@[\w.-]+:\S*|PS ?[A-Z]?:?\S*|[A-Z]:\\\S*)?[$%>❯] +(?=\S)"
)
_TOKEN = re.compile(
    r"(?P<comment>(?<!\S)#.*)|(?P<end>&&|\|\|?|;|&(?!>))"
    r"|(?P<redirect>(?:\d?>>?|&>|<(?= ))(?:&\d| *\S+))"
    r"""|(?P<word>(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|`[^`]*`|<[^<>]*>|\[[^\[\]]*\]|\\.|[^\s;&|>"'\\])+)"""
    r"""|(?P<open>["'])"""
)
_REFUSES = re.compile(r"(?i)unrecognized argument|no such (option|command)|invalid choice")


class Command(NamedTuple):
    words: list[Word]
    is_meant_to_fail: bool = False  # the output below it shows that it is refused


def commands_in(lines: Sequence[str]) -> Iterator[Command]:
    """If any line has a prompt, the others are output."""
    prompts = [_PROMPT.match(line) for line in lines]
    has_prompts = any(prompt and ">" not in prompt[0].strip()[:1] for prompt in prompts)
    words: list[Word] = []
    goes_on, ends_document = False, ""
    for number, (line, prompt) in enumerate(zip(lines, prompts, strict=True)):
        if ends_document:
            ends_document = "" if line.strip() == ends_document else ends_document
        elif goes_on or prompt or not has_prompts:
            text = line.rstrip()
            goes_on = text.endswith((" \\", " ^", " `"))
            following = next((n for n in range(number + 1, len(lines)) if prompts[n]), len(lines))
            is_refused = has_prompts and any(map(_REFUSES.search, lines[number + 1 : following]))
            for token in _TOKEN.finditer(
                text[: len(text) - goes_on], prompt.end() if prompt else 0
            ):
                if token["word"]:
                    words.append(Word(token[0], number, token.start()))
                elif token["end"] or token["open"]:
                    yield from [Command(words, is_refused)] if words else []
                    words = []
                    if token["open"]:  # a string that goes on in the next lines
                        return
            if document := re.search(r"<<-?\s*['\"]?(\w+)", text):
                ends_document = document[1]
            if words and not goes_on:
                yield Command(words, is_refused)
                words = []


def unquoted(word: Word) -> str:
    return re.sub(r"""["']|\\(?=[\[\]])""", "", word.text)
