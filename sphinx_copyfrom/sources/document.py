"""What a page or a docstring holds, whatever its markup."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Literal, Self

from ..core.location import Location
from .markers import Stray, Target

PYTHON_LANGUAGES = {"", "default", "python", "py", "python3", "py3", "pycon", "python-console"}
TEST_DIRECTIVES = ("doctest", "testcleanup", "testcode", "testoutput", "testsetup")
# Directives of other extensions that run their own Python.
CODE_RUNNERS = ("code-cell", "ipython", "jupyter-execute", "plot")
SCRIPT = "script"  # stands in for a directive, for the code of a Python file that is a page itself


@dataclass(frozen=True, order=True)
class Reference:
    """A page's request for an example."""

    location: Location
    object_path: str
    name: str = ""
    run: bool = True
    script: bool = False

    @property
    def target(self) -> str:
        return str(Target(self.object_path, self.name))


@dataclass(frozen=True)
class Subject:
    """The object that a part of a page is about."""

    names: tuple[str, ...] = ()  # the dotted paths that it may have, the likeliest first
    # The title `step()` names a method only if the page's own object, `owner`, is a class.
    owner: str = ""
    unqualified: str = ""  # the name that a directive gives it where the page sets no module
    is_old: bool = False  # the page tells of it as it was in an earlier version


@dataclass(frozen=True)
class Placement:
    """How a block stands in the section of an object. One in an aside, such as a note, has none."""

    subject: Subject
    is_introduced: bool  # by a sentence, which may say what this very code shows
    has_output_below: bool
    quoted_words: tuple[str, ...]  # those in inline code, in the paragraphs above and below


@dataclass(frozen=True, kw_only=True)
class CodeBlock:
    lines: tuple[str, ...]
    language: str = ""
    # "paragraph" is reST's doctest block, and "text" is prompts that no markup sets apart.
    origin: Literal["directive", "fence", "literal", "paragraph", "comment", "text"] = "literal"
    # Such as "testsetup". A marker such as "skip", or one of autodoc, has no lines.
    directive: str = ""
    argument: str = ""  # such as the groups of a doctest directive
    attributes: tuple[tuple[str, str], ...] = ()  # a directive's options, or a fence's
    line_ends: tuple[str, ...] = ()  # the white space that ends each line, if any has some

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def words(self) -> str:
        return " ".join(self.text.split())

    @property
    def is_autodoc(self) -> bool:
        return self.directive.startswith("auto") and not self.lines

    def attribute(self, name: str) -> str | None:
        return dict(self.attributes).get(name)

    @property
    def shown_name(self) -> str:
        """Of the file that it shows: from the docs folder after a slash, or else from its page."""
        return self.attribute("snippet") or self.argument

    @property
    def name(self) -> str:
        return self.attribute("name") or ""

    @property
    def is_python(self) -> bool:
        return self.language.lower() in PYTHON_LANGUAGES

    @property
    def dedented(self) -> tuple[str, ...]:
        return tuple(line.rstrip() for line in textwrap.dedent(self.text).split("\n"))


@dataclass(frozen=True)
class ShownDocstring:
    """A docstring that autodoc put in a page, after the hooks had their turn."""

    path: str
    text: str  # empty if it has no code block
    is_changed: bool  # whether a hook changed its code
    owner: str = ""  # the object that carries it, if one does: `path`, or its constructor
    run: int = -1  # its directive's index in `Document.autodoc_runs`
    blocks_above: int = 0  # how many of `Document.built_blocks` come before it


@dataclass(frozen=True, kw_only=True)
class PageBlock(CodeBlock):
    location: Location
    subject: Subject = Subject()  # the objects whose examples it might repeat
    owner: str = ""  # the object in whose description it stands
    placement: Placement | None = None
    lead_in: str = ""  # the end of the line of prose above it
    is_generated: bool = False  # whether a hook or an extension made it, so no file has its lines
    markup_lines: tuple[int, int] = field(default=(0, 0), compare=False)  # above it, and below
    docstrings: tuple[ShownDocstring, ...] | None = None  # those that Sphinx showed here, if known


@dataclass(frozen=True, kw_only=True)
class TextBlock(CodeBlock):
    """One in plain lines, such as a docstring's. They count from 0."""

    start: int  # its directive or fence, or else its first line
    numbers: tuple[int, ...]  # the text's line for each of `lines`
    name_line: int | None = None
    under_examples: bool = False  # whether it stands under the heading "Examples"

    def in_page(self, location: Location) -> PageBlock:
        shared = {own.name: getattr(self, own.name) for own in fields(CodeBlock)}
        markup = self.numbers[0] - self.start, int(self.origin == "fence")
        return PageBlock(**shared, location=location, markup_lines=markup)


def line_ends_of(lines: Iterable[str]) -> tuple[str, ...]:
    ends = tuple(line[len(line.rstrip()) :] if line.strip() else "" for line in lines)
    return ends if any(ends) else ()


@dataclass(frozen=True)
class AutodocRun:
    """An autodoc directive as Sphinx ran it, or a row for which autosummary made no page."""

    directive: str
    argument: str
    is_nested: bool  # it stands in a docstring or a table, and not in the page itself
    is_imported: bool = False


@dataclass(frozen=True)
class RewrittenFile:
    """The text that Sphinx parsed in place of a page or an included file."""

    path: str
    text: str


@dataclass(frozen=True)
class Signature:
    """A directive, a title or a fence that names an object, and may show its parameters."""

    location: Location
    subject: Subject
    origin: Literal["directive", "title", "fence"]
    text: str = ""  # from the opening bracket on
    role: str = ""  # of a directive, such as "function"
    is_definition: bool = False  # a fence that starts with `def` or `class`, and so is no call
    value: str = ""  # a directive's `:value:` option
    is_autodoc: bool = False  # it is written on an autodoc directive, to replace the real one
    may_be_gone: bool = False  # the directive has a note such as `versionremoved`


@dataclass(frozen=True)
class ParameterName:
    location: Location
    name: str


@dataclass(frozen=True)
class ParameterList:
    """Bullets under a heading such as "Parameters", or `:param:` fields."""

    location: Location
    subject: Subject
    parameters: tuple[ParameterName, ...] = ()
    # Those in inner bullets, which may be no parameters, and in the object's other lists.
    other_names: tuple[str, ...] = ()
    lists_all_parameters: bool = True


@dataclass(frozen=True)
class ParameterDescription:
    """What one bullet, term or field says of a parameter. Both texts keep their markup."""

    location: Location  # from the line on which it starts to its last
    subject: Subject
    names: tuple[str, ...]  # several for an entry such as `x, y : int`
    type: str  # such as "Tensor, optional", without the brackets around it
    text: str  # the rest, with its line breaks and inner lists, but without code blocks

    def with_type(self, text: str, at: Location) -> Self:
        """From a `:type:` field. One that follows at once belongs to the description's lines."""
        location = self.location
        if (at.path, at.line) == (location.path, location.end_line + 1):
            location = replace(location, end_line=at.end_line, end_column=at.end_column)
        return replace(self, type=text, location=location)


@dataclass(frozen=True)
class TableColumn:
    """The names in one column. The settings say which columns list parameters."""

    location: Location
    subject: Subject
    header: str
    parameters: tuple[ParameterName, ...]
    absent: tuple[ParameterName, ...]  # the names beside a dash in this column


@dataclass(frozen=True)
class Mention:
    """An object that the page documents without describing it, as an autodoc directive does."""

    location: Location
    subject: Subject


@dataclass(frozen=True)
class Listing:
    """An object that a title or a row of `autosummary` names."""

    subject: Subject
    # If it is a module: whether its own members come with it, or those of its submodules too.
    members: Literal["none", "own", "all"] = "none"


@dataclass(frozen=True)
class DottedName:
    """Such as `lib.scale`, in prose or in inline code. It may be no Python name at all."""

    location: Location
    text: str  # as written, so an underscore may have a backslash before it
    may_be_absent: bool = False  # the text calls it old, or says that it names no Python object


@dataclass(frozen=True)
class Paragraph:
    """Prose that has inline code, as it is written. It may also be a title or a cell."""

    text: str
    starts: tuple[Location, ...]  # of each line after its indent; `NOWHERE` if that is not known
    module: str = ""  # the current one
    holder: str = ""  # the class in whose description it stands
    age: Literal["present", "change", "past"] = "present"

    def locate(self, offset: int, length: int) -> Location | None:
        """Of some text within one line."""
        before = self.text[:offset]
        start = self.starts[before.count("\n")]
        column = start.column + len(before.rpartition("\n")[2].lstrip())
        return (
            Location(start.path, start.line, column, start.line, column + length)
            if start.line
            else None
        )


@dataclass(frozen=True)
class Cell:
    """A notebook's cell, and the lines that it has as a page. Cells count from 1."""

    number: int
    first: int
    last: int


@dataclass(frozen=True)
class Suppression:
    """A comment that turns rules off for the lines from `first` to `last`."""

    location: Location
    rules: tuple[str, ...]
    reason: str
    first: int
    last: int

    def covers(self, place: Location) -> bool:
        return place.path == self.location.path and self.first <= place.line <= self.last


@dataclass(frozen=True)
class StrayMarker:
    """Text that looks like a reference, but cannot be read as one."""

    location: Location
    stray: Stray


@dataclass(frozen=True)
class ReadFailure:
    """Why a page, or a part of it, was not read."""

    location: Location
    kind: str  # baselines store it, so it outlives the words of `problem`
    problem: str
    help: str


@dataclass
class Document:
    path: str = field(default="", compare=False)  # of the page, if it was read whole
    references: list[Reference] = field(default_factory=list)
    stray_markers: list[StrayMarker] = field(default_factory=list)
    suppressions: list[Suppression] = field(default_factory=list)
    failures: list[ReadFailure] = field(default_factory=list)
    included: list[str] = field(default_factory=list)  # other files that it names, even missing
    failed_includes: list[ReadFailure] = field(default_factory=list)

    code_blocks: list[PageBlock] = field(default_factory=list)  # exact only for a whole page

    # These are read only if a check needs the whole page.
    signatures: list[Signature] = field(default_factory=list)
    parameter_lists: list[ParameterList] = field(default_factory=list)
    parameter_descriptions: list[ParameterDescription] = field(default_factory=list)
    stubs: list[Mention] = field(default_factory=list)  # objects that autosummary writes a page for
    summary_rows: list[Mention] = field(default_factory=list)  # those, and all that it only lists
    table_columns: list[TableColumn] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    dotted_names: list[DottedName] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    old_blocks: list[Location] = field(default_factory=list)  # code for an earlier version
    modules: list[str] = field(default_factory=list)  # those that its directives name

    cells: list[Cell] = field(default_factory=list)  # if it is a notebook
    is_from_sphinx: bool = False  # whether Sphinx read it, with its extensions and docstrings
    # Those that Sphinx showed. Once it is merged, only those that a hook changed.
    docstrings: list[ShownDocstring] = field(default_factory=list)
    # Once it is merged, only those that failed, and that no block of the page stands for.
    autodoc_runs: list[AutodocRun] = field(default_factory=list)
    built_blocks: list[PageBlock] = field(default_factory=list)  # those in Sphinx's tree
    rewritten: list[RewrittenFile] = field(default_factory=list)  # a file's last entry counts
    rewritten_lines: list[Location] = field(default_factory=list)  # no fix may touch these
    is_generated: bool = False  # an extension writes it in a build, so it has no file yet
    is_extra: bool = False  # it lies outside the docs, as a README does

    @property
    def is_program(self) -> bool:
        """Whether it is a notebook or a script, whose blocks are all one program."""
        return self.path.endswith((".ipynb", ".py"))

    @property
    def named_objects(self) -> list[Signature | Mention]:
        """Its signatures, its autodoc directives and its rows of autosummary."""
        return [*self.signatures, *self.mentions, *self.summary_rows]
