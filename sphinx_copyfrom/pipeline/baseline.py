"""A file of known findings, so that only new ones fail."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..model import CheckError, Finding, display_path
from ..wording import count

FORMAT_VERSION = 1
Key = tuple[str, str, str]  # the page, from the file's folder; the rule; what the finding is about
Scope = Callable[[str, str, str], bool]  # whether this check looked for that page, rule and subject
_FIELDS = ("path", "rule", "subject")


class Baseline:
    """Entries hold no line numbers. One entry excuses one finding."""

    def __init__(self, file: str, *, may_be_new: bool = False) -> None:
        self.file = Path(file)
        self._lines: list[str] = []
        self._left: Counter[Key] = Counter()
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
                self._left.update(
                    (str(e["path"]), str(e["rule"]), str(e["subject"])) for e in data["findings"]
                )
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
        path = Path(os.path.relpath(finding.path, self.file.parent)).as_posix()
        return path, finding.rule, finding.subject or finding.message

    def _page(self, key: Key) -> str:
        return os.path.abspath(self.file.parent / key[0])

    def excuses(self, finding: Finding) -> bool:
        key = self._key(finding)
        if self._left[key] > 0:
            self._left[key] -= 1
            return True
        return False

    def stale(self, in_scope: Scope) -> Iterator[Finding]:
        """The entries that have excused nothing."""
        numbers = {text.strip(" ,"): number for number, text in enumerate(self._lines, 1)}
        for key, left in sorted(self._left.items()):
            if left and in_scope(self._page(key), *key[1:]):
                yield Finding(
                    rule="stale-baseline",
                    path=str(self.file),
                    line=numbers.get(_entry(key), 1),
                    message=f"{key[0]} no longer has {count(left, f'{key[1]} finding')}: {key[2]}",
                    help="remove the entry, or run check --write-baseline",
                )

    def write(self, findings: Iterable[Finding], in_scope: Scope) -> int:
        """Entries that this check could not have found again are kept. Returns how many it has."""
        kept = [key for key in self._left.elements() if not in_scope(self._page(key), *key[1:])]
        keys = sorted([*kept, *(self._key(f) for f in findings if f.severity != "note")])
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
        self._left = Counter(keys)
        return len(keys)


def _entry(key: Key) -> str:
    return json.dumps(dict(zip(_FIELDS, key, strict=True)), ensure_ascii=False)
