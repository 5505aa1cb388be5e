"""Reduce the words of a finding to what stays the same from one run of its fault to the next."""

import os
import re
import tempfile

_TEMPORARY = {tempfile.gettempdir(), os.path.realpath(tempfile.gettempdir()), "/tmp", "/var/tmp"}
# A repr doubles the backslashes of a path.
_FOLDERS = "|".join(re.escape(folder).replace(r"\\", r"\\+") for folder in _TEMPORARY)
_VARYING = re.compile(
    rf"""(?<![\w.]) (?:{_FOLDERS}) [/\\] [^\s'"]*
    | (?<=\ at\ )0x[0-9a-fA-F]+ | \b0x[0-9a-fA-F]{{9,16}}\b  # a memory address
    | \b(?:line|cell)\ \d+
    | (?:\d{{4}}-\d\d-\d\d[T\ ] | \b) \d\d?:\d\d:\d\d (?:[.,]\d+)?
    | \bdatetime\.(?:datetime|timedelta)\([^()]*
    | (?<![\w.]) [12]\d{{9}} (?:\.\d+ | (?:\d{{3}})*) \b  # seconds since 1970, or finer
    | (?<![\w.]) \d+(?:\.\d+)?(?:e-\d+)? \ ? (?:[nuµm]?s | secs? | (?:milli)?seconds?) \b""",
    re.VERBOSE,
)
# A paired library is installed in another folder than the base's.
_MODULE_FOLDER = re.compile(r"""(?<![^\s'"(])[^\s'"(]*[/\\](?=[\w.-]+\.py\b)""")
_FILE_LINE = re.compile(r"(\.(?:py|rst|md|txt|inc|ipynb)):\d+")
# The first frame is the example's own statement. The others change when the library is reworked.
_FRAMES = re.compile(r"^Traceback .*\n  \S.*\n(    .*\n)?(?:  .*\n)*", re.MULTILINE)
_CARETS = re.compile(r"^\? +\^.*\n?", re.MULTILINE)


def steady(text: str) -> str:
    """Without line numbers, memory addresses, temporary paths and times."""
    text = _CARETS.sub("", _FRAMES.sub(r"\1", text))
    return _VARYING.sub("…", _FILE_LINE.sub(r"\1", _MODULE_FOLDER.sub("", text)))
