"""Find the library change that a pull request's description names. That text is untrusted."""

import re
from pathlib import Path

from ...core.errors import CheckError
from ...core.settings.schema import Settings
from ...core.wording import first_line

_TOKEN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)  # a PR template may show a sample in one
_MAX_BYTES = 1_000_000


def paired_requirement(file: Path, settings: Settings) -> str | None:
    if not (settings.pair_pattern and settings.pair_library):
        raise CheckError("--pr-body needs the settings pair-pattern and pair-library, on the base")
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise CheckError(f"--pr-body {file} cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise CheckError(f"--pr-body {file} is over {_MAX_BYTES:,} bytes; it is no description")
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = _COMMENT.sub("", data.decode(encoding, "replace").replace("\r\n", "\n"))
    tokens = sorted(set(re.findall(settings.pair_pattern, text, re.MULTILINE)))
    for token in tokens:
        if not _TOKEN.fullmatch(token) or ".." in token:
            raise CheckError(
                f"the pull request pairs with {first_line(token, 60)!r}, which is no plain token; "
                "write only letters, digits, '.', '_' and '-'"
            )
    if len(tokens) > 1:
        raise CheckError(f"the pull request pairs with both {tokens[0]} and {tokens[1]}; keep one")
    return settings.pair_library.replace("{}", tokens[0]) if tokens else None
