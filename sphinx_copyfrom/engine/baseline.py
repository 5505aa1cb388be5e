"""A file of known findings, so that only new ones fail."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ..checks.registry import STALE_BASELINE
from ..core.errors import CheckError
from ..core.files import write_atomically
from ..core.findings import Finding
from ..core.location import Location, display_path, relative_path
from ..core.wording import count
from . import baseline_v1

FORMAT_VERSION = 2
Key = tuple[str, str, str]  # the page, relative to the baseline's folder; the rule; the subject
Scope = Callable[[str, str, str], bool]  # whether this check looked for that page, rule and subject
_FIELDS = ("path", "rule", "subject")


class Baseline:
    """Entries hold no line numbers. One entry excuses one finding."""

    def __init__(self, file: str, *, may_be_new: bool = False) -> None:
        self.file = Path(file)
        self._version = FORMAT_VERSION
        self._line_numbers: dict[Key, int] = {}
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
            if (version := data["version"]) in (1, FORMAT_VERSION):
                self._version = version
                self._add_entries(data["findings"], text)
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

    def _add_entries(self, entries: Iterable[dict[str, object]], text: str) -> None:
        numbers = {line.strip(" ,"): number for number, line in enumerate(text.split("\n"), 1)}
        for entry in entries:
            path, rule, subject = (str(entry[name]) for name in _FIELDS)
            number = numbers.get(_entry((path, rule, subject)), 1)
            if self._version == 1:
                subject = baseline_v1.migrated_subject(rule, subject)
            self._entries[path, rule, subject] += 1
            self._line_numbers[path, rule, subject] = number

    def _key(self, finding: Finding) -> Key:
        return relative_path(finding.path, self.file.parent), finding.rule, finding.subject

    def _stored_key(self, finding: Finding) -> Key:
        """The key of the entry that would excuse a finding."""
        key = self._key(finding)
        if self._version > 1 or key in self._entries:
            return key
        subjects = (other[2] for other in self._entries if other[:2] == key[:2])
        return key[0], key[1], baseline_v1.subject_among(finding, subjects)

    def _as_counted(self, finding: Finding) -> Finding:
        return baseline_v1.without_columns(finding) if self._version == 1 else finding

    def _page(self, key: Key) -> str:
        return os.path.abspath(self.file.parent / key[0])

    @property
    def files(self) -> set[str]:
        return set(map(self._page, self._entries))

    def __contains__(self, finding: Finding) -> bool:
        return self._stored_key(finding) in self._entries

    def _match(self, findings: Iterable[Finding]) -> tuple[set[Finding], Counter[Key]]:
        """The findings that are excused, and the entries that are left over."""
        excused, left = set(), self._entries.copy()
        for finding in dict.fromkeys(map(self._as_counted, findings)):
            if left[key := self._stored_key(finding)]:
                left[key] -= 1
                excused.add(finding)
        return excused, +left

    def new(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that no entry excuses. Of several alike, the first ones are excused."""
        excused, _ = self._match(findings)
        return [finding for finding in findings if self._as_counted(finding) not in excused]

    def stale(self, findings: Iterable[Finding], in_scope: Scope) -> Iterator[Finding]:
        """The entries that excuse none of these findings."""
        for key, left in sorted(self._match(findings)[1].items()):
            path, rule, subject = key
            if in_scope(self._page(key), rule, subject):
                yield STALE_BASELINE.at(
                    Location(str(self.file), self._line_numbers.get(key, 1)),
                    f"{path} no longer has {count(left, f'{rule} finding')}: {subject}",
                    help="remove the entry, or run check --write-baseline",
                    subject=":".join(key),
                )

    def write(self, findings: Iterable[Finding], in_scope: Scope) -> None:
        """Entries that this check could not have found again are kept."""
        kept = [key for key in self._entries.elements() if not in_scope(self._page(key), *key[1:])]
        found = Counter(self._key(f) for f in findings if f.severity != "note")
        keys = sorted((Counter(kept) | found).elements())  # a page may show only some of a module
        entries = ",".join(f"\n    {_entry(key)}" for key in keys)
        head = f'"format": "copyfrom-baseline",\n  "version": {FORMAT_VERSION}'
        text = f'{{\n  {head},\n  "findings": [{entries}\n  ]\n}}\n'
        real_file = Path(os.path.realpath(self.file))
        try:
            write_atomically(real_file, text.encode("utf-8", "backslashreplace"))
        except OSError as error:
            raise CheckError(f"cannot write {display_path(self.file)}: {error.strerror}") from None
        self._entries, self._version = Counter(keys), FORMAT_VERSION


def _entry(key: Key) -> str:
    return json.dumps(dict(zip(_FIELDS, key, strict=True)), ensure_ascii=False)
