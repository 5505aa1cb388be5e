"""Remember what each output folder shows, since builders that share doctrees write apart."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sphinx.application import Sphinx

from ..library.cache.store import digest


class WrittenPages:
    """A fingerprint of each written page's examples. If it is lost, those are written again."""

    def __init__(self, app: Sphinx) -> None:
        output = digest(str(app.outdir), app.builder.name)
        self._file = Path(app.doctreedir) / f"copyfrom-{output}.json"
        self._current: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            self._current = dict(json.loads(self._file.read_text(encoding="utf-8")))

    def forget_changed(self, fingerprints: Mapping[str, str]) -> list[str]:
        """The pages to write. They are forgotten now, in case the build is interrupted."""
        self._current = {k: v for k, v in fingerprints.items() if self._current.get(k) == v}
        self._save()
        return sorted(fingerprints.keys() - self._current.keys())

    def note(self, fingerprints: Mapping[str, str]) -> None:
        self._current.update(fingerprints)
        self._save()

    def _save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(json.dumps(self._current), encoding="utf-8")
