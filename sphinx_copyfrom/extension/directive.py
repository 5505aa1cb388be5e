"""The `copy-from` directive, with the options of `code-block`."""

from docutils import nodes
from sphinx.directives.code import container_wrapper
from sphinx.util.docutils import SphinxDirective

from ..sources.nodes import CopyFrom

LATE_OPTIONS = "copyfrom-options"  # the attribute for those that need the code


class CopyFromDirective(CopyFrom, SphinxDirective):
    def apply_options(self, block: nodes.literal_block) -> nodes.Element:
        options = self.options
        block["classes"] += options.get("class", [])
        block["force"] = "force" in options
        if "linenos" in options or "lineno-start" in options:
            block["linenos"] = True
        if "lineno-start" in options:
            block["highlight_args"] = {"linenostart": options["lineno-start"]}
        block[LATE_OPTIONS] = {k: options[k] for k in ("dedent", "emphasize-lines") if k in options}
        node: nodes.Element = block
        if options.get("caption"):
            try:
                node = container_wrapper(self, block, options["caption"])
            except ValueError as error:
                self.reporter.warning(str(error), line=self.lineno)
        self.add_name(node)
        return node
