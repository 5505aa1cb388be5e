"""The extension `copyfrom` of Python-Markdown, for MkDocs, ProperDocs and Zensical.

These builders make a new converter for each page, and tell an extension neither when a build starts
nor when it ends. So the first page of a build starts the check, and the others share its result.
"""

import html

from markdown import Markdown
from markdown.extensions import Extension
from markdown.preprocessors import Preprocessor

from ..core.errors import CheckError
from .builders import current_page
from .builds import Content, build_of
from .markers import replace_markers

_PRIORITY = 27  # snippets are in place by now, and fences are still text


class CopyFromExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_Expander(md), "copyfrom", _PRIORITY)


class _Expander(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        page = current_page(self.md)
        try:
            build = build_of(page)
            return replace_markers(lines, lambda own: self._rendered(build.content(own, page)))
        except CheckError as error:
            raise page.failure(f"copyfrom: {error}") from None

    def _rendered(self, content: Content) -> str:
        """One line that stands for the finished HTML, so it fits wherever the marker did."""
        code = self._code_block(content.code, content.language)
        problems = "".join(f"<p>{html.escape(text)}</p>" for text in content.problems)
        title = '<p class="admonition-title">COPY-FROM</p>'
        box = f'<div class="admonition failure copyfrom-error">{title}{problems}</div>'
        return code + (self.md.htmlStash.store(box) if problems else "")

    def _code_block(self, code: str, language: str) -> str:
        """The site's own extension for fences makes it, so it looks like its neighbours."""
        if "fenced_code_block" not in self.md.preprocessors:
            return self.md.htmlStash.store(f"<pre><code>{html.escape(code)}</code></pre>")
        marks = "`" * (3 + code.count("`"))
        fence = [marks + language, *code.expandtabs().split("\n"), marks]
        return "".join(self.md.preprocessors["fenced_code_block"].run(fence)).strip()
