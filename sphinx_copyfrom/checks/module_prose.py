"""The prose of all the docstrings in one source file. Nothing is imported for it."""

import re

import msgspec

from ..library.cache.anchors import with_paths
from ..library.source_outline import written_docstrings
from ..sources.docstring_prose import docstring_paragraphs
from ..sources.document import Document
from ..sources.source import Source
from ..sources.suppressions import comments_in_docstring
from ..sources.unsaved import unsaved_text
from .base import Context


def read_prose(file: str, module: str, context: Context) -> Document:
    cache, packages = context.library.cache, sorted(context.packages)
    key = "prose", cache.anchors.shorten(file), module, packages
    is_saved = unsaved_text(file) is None
    if is_saved and (kept := cache.from_files(key)) is not None:
        return msgspec.convert(with_paths(kept, cache.anchors.expand), Document)
    from ..sources.prose import dotted_names_in  # slow to import, and not needed with a full cache

    found, source = Document(), Source.module(file)
    names_code = re.compile("|".join(["`", *(rf"\b{re.escape(name)}\.\w" for name in packages)]))
    for name, numbers, text in written_docstrings(source.text):
        # A private helper's docstring is no documentation.
        if any(re.match(r"_(?!_init__|_call__)", part) for part in name.split(".")):
            continue
        found.suppressions += comments_in_docstring(text, file, dict(enumerate(numbers)))
        holder = name.partition(".")[0] if name[:1].isupper() else ""
        for paragraph in docstring_paragraphs(text, numbers, source, module, holder):
            if names_code.search(paragraph.text):
                found.paragraphs.append(paragraph)
                found.dotted_names += dotted_names_in(paragraph, packages)
    if is_saved:
        plain = {name: value for name, value in msgspec.to_builtins(found).items() if value}
        cache.keep_from_files(key, with_paths(plain, cache.anchors.shorten), [file])
    return found
