"""The node that stands for a reference in a doctree, and the directive that makes one."""

from collections.abc import Callable
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import Directive, directives

from .markers import Stray, Target, parse_target

REQUEST = "copyfrom"  # the attribute of a placeholder that says what it asks for
STRAY = "copyfrom-stray"  # the attribute of a node that stands for a bad directive
# Only the tree of a MkDocs page has this attribute: the lines that name files which were read.
SNIPPET_LINES = "copyfrom-snippet-lines"


def placeholder(target: Target, *, run: bool = True, script: bool = False) -> nodes.literal_block:
    """An empty code block, filled in later. It can already be captioned, numbered and linked to."""
    block = nodes.literal_block("", "")
    block[REQUEST] = {
        "object_path": target.object_path,
        "name": target.name,
        "run": run,
        "script": script,
    }
    return block


def _optional_count(argument: str | None) -> int | None:
    return directives.nonnegative_int(argument) if argument else None


class CopyFrom(Directive):
    """`.. copy-from:: path:name`. The Sphinx extension's subclass adds the display options."""

    # Lenient, so that a mistake becomes a finding and not a docutils error.
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Callable[[str], Any]]] = {
        "caption": directives.unchanged_required,
        "class": directives.class_option,
        "dedent": _optional_count,
        "emphasize-lines": directives.unchanged_required,
        "force": directives.flag,
        "lineno-start": int,
        "linenos": directives.flag,
        "name": directives.unchanged,
        "no-run": directives.flag,
        "script": directives.flag,
    }

    def run(self) -> list[nodes.Node]:
        target = parse_target(self.arguments[0] if self.arguments else "")
        if isinstance(target, Target) and any(self.content):
            hint = "remove the indented text, or move it out of the directive"
            target = Stray(
                "directive:content", "the copy-from directive takes no content", target, hint
            )
        node: nodes.Element
        if isinstance(target, Target):
            run, script = "no-run" not in self.options, "script" in self.options
            node = placeholder(target, run=run, script=script)
        else:
            node = nodes.error("", nodes.literal_block(self.block_text, self.block_text))
            node[STRAY] = target
        node.source, node.line = self.state_machine.get_source_and_line(self.lineno)
        return [self.apply_options(node) if isinstance(node, nodes.literal_block) else node]

    def apply_options(self, block: nodes.literal_block) -> nodes.Element:
        """Apply the options that change only how the block looks."""
        return block
