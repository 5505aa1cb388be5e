"""A file of known findings, so that only new ones fail."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from ..checks.registry import STALE_BASELINE
from ..checks.suppressions import BAD_SUPPRESSION
from ..core.errors import CheckError
from ..core.findings import Finding, identity
from ..core.location import Location, display_path, relative_path
from ..core.wording import count

FORMAT_VERSION = 1
Key = tuple[str, str, str]  # the page, from the file's folder; the rule; what the finding is about
Scope = Callable[[str, str, str], bool]  # whether this check looked for that page, rule and subject
_FIELDS = ("path", "rule", "subject")
# In a message, the library's default where it is no plain literal.
_DEFAULT = re.compile(r"""(?<=' defaults to )(?!(?:True|False|None), |b?['"]|[-\d]).+?(?=, not )""")


class Baseline:
    """Entries hold no line numbers. One entry excuses one finding."""

    def __init__(self, file: str, *, may_be_new: bool = False) -> None:
        self.file = Path(file)
        self._lines: list[str] = []
        self._entries: Counter[Key] = Counter()
        if self.file.exists() or not may_be_new:
            self._read()

    def _read(self) -> None:
        place = display_path(self.file)
        try:
            text = self.file.read_text(encoding="utf-8-sig")
            data = json.loads(text)
            if data["format"] != "copyfrom-baseline":
                raise KeyError("format")
            if (version := data["version"]) == FORMAT_VERSION:
                self._entries.update(map(_stored_key, data["findings"]))
                self._lines = text.split("\n")
                return
        except FileNotFoundError:
            raise CheckError(
                f"the baseline {place} does not exist; run check --write-baseline"
            ) from None
        except OSError as error:
            raise CheckError(f"the baseline {place} cannot be read: {error.strerror}") from None
        except UnicodeError:
            raise CheckError(f"the baseline {place} is not UTF-8; save it as that") from None
        except (ValueError, KeyError, TypeError) as error:
            problem = (
                f"line {error.lineno}: {error.msg}"
                if isinstance(error, json.JSONDecodeError)
                else "wrong content"
            )
            raise CheckError(
                f"{place} is no baseline ({problem}); restore it, or name another file"
            ) from None
        raise CheckError(f"{place} is a baseline of version {version!r}; upgrade sphinx-copyfrom")

    def _key(self, finding: Finding) -> Key:
        """Release 0.1.0 stored the value of a computed default, where its source stands now."""
        key = self._new_key(finding)
        if key in self._entries or len(parts := _DEFAULT.split(key[2])) == 1:
            return key
        old = re.compile(".+".join(map(re.escape, parts)))
        return next((k for k in self._entries if k[:2] == key[:2] and old.fullmatch(k[2])), key)

    def _new_key(self, finding: Finding) -> Key:
        path = relative_path(finding.path, self.file.parent)
        return path, finding.rule, identity(finding)

    def _page(self, key: Key) -> str:
        return os.path.abspath(self.file.parent / key[0])

    @property
    def files(self) -> set[str]:
        return set(map(self._page, self._entries))

    def __contains__(self, finding: Finding) -> bool:
        return self._key(finding) in self._entries

    def new(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that no entry excuses. Of several alike, the first ones are excused."""
        seen: Counter[Key] = Counter()
        new = []
        for finding in findings:
            seen[key := self._key(finding)] += 1
            if seen[key] > self._entries[key]:
                new.append(finding)
        return new

    def stale(self, findings: Iterable[Finding], in_scope: Scope) -> Iterator[Finding]:
        """The entries that excuse none of these findings."""
        numbers = {text.strip(" ,"): number for number, text in enumerate(self._lines, 1)}
        for key, left in sorted((self._entries - Counter(map(self._key, findings))).items()):
            if in_scope(self._page(key), *key[1:]):
                yield STALE_BASELINE.at(
                    Location(str(self.file), numbers.get(_entry(key), 1)),
                    f"{key[0]} no longer has {count(left, f'{key[1]} finding')}: {key[2]}",
                    help="remove the entry, or run check --write-baseline",
                )

    def write(self, findings: Iterable[Finding], in_scope: Scope) -> None:
        """Entries that this check could not have found again are kept."""
        kept = [key for key in self._entries.elements() if not in_scope(self._page(key), *key[1:])]
        found = Counter(self._new_key(f) for f in findings if f.severity != "note")
        keys = sorted((Counter(kept) | found).elements())  # a page may show only some of a module
        entries = ",".join(f"\n    {_entry(key)}" for key in keys)
        head = f'"format": "copyfrom-baseline",\n  "version": {FORMAT_VERSION}'
        draft = self.file.with_name(f".{self.file.name}.{os.getpid()}")
        try:
            text = f'{{\n  {head},\n  "findings": [{entries}\n  ]\n}}\n'
            draft.write_bytes(text.encode("utf-8", "backslashreplace"))
            os.replace(draft, os.path.realpath(self.file))
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise CheckError(f"cannot write {display_path(self.file)}: {error.strerror}") from None
        self._entries = Counter(keys)


def _stored_key(entry: Mapping[str, object]) -> Key:
    path, rule, subject = (str(entry[name]) for name in _FIELDS)
    if rule == BAD_SUPPRESSION.name:  # release 0.1.0 stored its guess at the rule's name too
        subject = re.sub(r"; (did you mean|choose from) .*", "", subject)
    return path, rule, subject


def _entry(key: Key) -> str:
    return json.dumps(dict(zip(_FIELDS, key, strict=True)), ensure_ascii=False)
