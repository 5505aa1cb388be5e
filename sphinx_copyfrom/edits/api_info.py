"""Resolve references from a JSON file of docstrings, without importing anything."""

import inspect
import json
from collections.abc import Iterable
from pathlib import Path

from ..checks.references import Resolutions, ResolvedReference, pick_block
from ..checks.targets import MISSING_TARGET
from ..core.errors import CheckError
from ..core.findings import Finding
from ..library.answers import DocstringInfo
from ..library.origins import Origins
from ..sources.document import Reference
from ..worker.inspection.spelling import likely_meant

_SHAPE = 'a JSON object whose values have "all_names", a list, and "docstring"'


def read_api_info(file: Path) -> dict[str, DocstringInfo]:
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        raise CheckError(f"--api-info {file} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise CheckError(f"--api-info {file} is not JSON ({error}); give {_SHAPE}") from None
    objects: dict[str, DocstringInfo] = {}
    for entry in data.values() if isinstance(data, dict) else ():
        names = entry.get("all_names") if isinstance(entry, dict) else None
        for name in names if isinstance(names, list) else ():
            text = entry.get("docstring")
            if isinstance(name, str) and not (name in objects and objects[name].text):
                objects[name] = DocstringInfo(
                    inspect.cleandoc(text) if isinstance(text, str) else None, "", ()
                )
    if not objects:
        raise CheckError(f"--api-info {file} names no object; give {_SHAPE}")
    return objects


def resolve_from(
    objects: dict[str, DocstringInfo], references: Iterable[Reference], origins: Origins
) -> Resolutions:
    def one(reference: Reference) -> ResolvedReference | Finding:
        if found := objects.get(reference.object_path):
            return pick_block(reference, found, origins)
        parent, _, name = reference.object_path.rpartition(".")
        similar = likely_meant(
            name, (n.rpartition(".")[2] for n in objects if n.rpartition(".")[0] == parent)
        )
        return MISSING_TARGET.at(
            reference.location,
            f"the --api-info file has no {reference.object_path}",
            subject=reference.target,
            help=f"did you mean {parent}.{similar}?"
            if similar
            else "correct the path, or that file",
        )

    return {reference: one(reference) for reference in sorted(set(references))}
