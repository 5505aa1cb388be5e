"""Find what a page claims about the API.

This reads the page as written, without Sphinx, even during a build. So all front ends see the
same claims, and what autodoc generates is none of them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from docutils import nodes

from ..core.location import Location
from .descriptions import describe_fields, describe_list
from .document import (
    PYTHON_LANGUAGES,
    Document,
    Mention,
    ParameterList,
    ParameterName,
    Signature,
    Subject,
)
from .history import Age, age_of, is_said_to_be_gone
from .locating import Locator
from .names import FIELD, NAME, bullet_names, names_in, parameters_heading, plain_text
from .standins import OBJECT
from .tables import read_columns

_SIGNATURE = re.compile(
    rf"(?:(?:async |def |class |static |@)\s*)*({NAME})(?:\[[^\]]*\])?(\s*[(（].*|.*)", re.S
)
_TITLE = re.compile(rf"({NAME})([(（].*)?", re.DOTALL | re.ASCII)
_DOTTED = re.compile(r"(?<!\w)[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++", re.ASCII)
_KIND_IN_FRONT = re.compile(
    r"^(\*|<kbd>)?(class|def|function|method)(\*|</kbd>)?\s+(?=[\w.]+[(（.])"
)
_FILLER_LINE = re.compile(r"^\s*(#.*|(@(class|static)method|\.\.\.|pass)\s*$)\n?", re.MULTILINE)
_MEMBER = re.compile(r"(?P<owner>\w*)\.(?=\w+[(（])")
_SUMMARY_ROW = re.compile(rf"^\s*~?({NAME})", re.MULTILINE)
_LISTS = (nodes.bullet_list, nodes.enumerated_list, nodes.definition_list)


@dataclass
class _Topic:
    """The object that the text at hand is about, and the section that says so."""

    subject: Subject
    section: nodes.Element | None
    list_section: nodes.Element | None = None  # that of its main list of parameters
    has_list: bool = False
    lists: list[int] = field(default_factory=list)  # positions in the document's lists
    has_unread_list: bool = False  # a list such as "Other Parameters" is partly prose
    has_fence: bool = False


def read_claims(
    tree: nodes.document, locator: Locator, into: Document
) -> dict[nodes.Element, tuple[str, ...]]:
    """Returns, for each code block, the names of the objects that the text around it is about."""
    reader = _Reader(locator, into)
    reader.visit_children(tree)
    reader.close_list()
    return reader.block_topics


class _Reader:
    def __init__(self, locator: Locator, found: Document) -> None:
        self.block_topics: dict[nodes.Element, tuple[str, ...]] = {}
        self._locator, self._found = locator, found
        self._module = ""
        self._enclosing: tuple[str, ...] = ()  # the names of the class whose body this is
        self._enclosing_unqualified = ""  # that class's name, if the page sets no module
        self._owner: tuple[str, ...] = ()  # those of the class that the page is about
        self._topic: _Topic | None = None
        self._body_of: _Topic | None = None  # the directive whose body this is
        self._latest: dict[str, tuple[str, ...]] = {}  # by package, for tables
        self._list: ParameterList | None = None  # the one that is being read
        self._list_is_main = False

    def visit_children(self, node: nodes.Element) -> None:
        for child in node.children:
            if isinstance(child, nodes.Element):
                self._visit(child)

    def _visit(self, node: nodes.Element) -> None:
        if self._list and isinstance(node, _LISTS):
            described = describe_list(node, self._list.subject, self._locator)
            self._found.parameter_descriptions += described
        if OBJECT in node.attributes:
            self._directive(node)
        elif isinstance(node, nodes.title | nodes.rubric):
            self._title(node)
        elif isinstance(node, nodes.paragraph | nodes.term):
            self._label(node)
        elif isinstance(node, nodes.literal_block | nodes.doctest_block):
            self._code(node)
        elif isinstance(node, nodes.bullet_list) and self._list:
            self._bullets(node)
            self._directives_in(node)
        elif isinstance(node, nodes.field_list):
            self._fields(node)
        elif isinstance(node, nodes.table):
            latest = tuple(name for names in self._latest.values() for name in names)
            subject = Subject(latest, is_old=age_of(node) is Age.PAST)
            self._found.table_columns += read_columns(node, subject, self._locator)
            self._directives_in(node)
        elif isinstance(node, nodes.system_message):
            self._may_be_incomplete()  # broken markup may have swallowed some of a list
        elif self._list and isinstance(node, nodes.Admonition):
            self._directives_in(node)
        else:
            self.visit_children(node)

    def _directives_in(self, node: nodes.Element) -> None:
        """For an aside, such as a table's cell, after which the text goes on as before."""
        if OBJECT in node.attributes:
            before = self._topic, self._list, self._list_is_main, self._owner, dict(self._latest)
            self._list = None
            self._directive(node)
            self._topic, self._list, self._list_is_main, self._owner, self._latest = before
            return
        for child in node.children:
            if isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
                self._directives_in(child)

    def _turn_to(self, topic: _Topic) -> _Topic:
        self.close_list()
        self._topic = topic
        for name in reversed(topic.subject.names):
            self._latest[name.partition(".")[0]] = topic.subject.names
        return topic

    def _drop_label_title(self, names: tuple[str, ...]) -> None:
        """Above a full signature, the title `step()` is only a label."""
        self._found.signatures[-3:] = [
            s
            for s in self._found.signatures[-3:]
            if (s.origin, s.text) != ("title", "()") or set(names).isdisjoint(s.subject.names)
        ]

    def _directive(self, node: nodes.Element) -> None:
        role, argument, module = node[OBJECT]
        if role in ("module", "currentmodule", "automodule"):
            self._module, self._owner = "" if argument == "None" else argument, ()
            self.block_topics[node] = (argument,)
            self._found.modules.append(argument)
            if role == "module":
                location = self._locator.take(node, argument)
                subject = Subject((argument,), is_old=age_of(node) is Age.PAST)
                self._found.signatures.append(Signature(location, subject, "directive", role=role))
            self.visit_children(node)
            return
        names: tuple[str, ...] = ()
        subject, is_autodoc = Subject(), role.startswith("auto")
        for text in _separate(argument):
            if match := _SIGNATURE.fullmatch(text):
                names = self._full_names(match[1], module or self._module)
                location = self._locator.take(node, text)
                unqualified = "" if module or self._module else self._unqualified(match[1])
                subject = Subject(names, "", unqualified, is_old=age_of(node) is Age.PAST)
                written = match[2].strip() if match[2].lstrip()[:1] in "(（" else ""
                if is_autodoc and not written:
                    self._found.mentions.append(Mention(location, subject))
                else:
                    kind = role.removeprefix("auto")
                    value = dict(node["options"]).get("value", "").strip()
                    signature = Signature(
                        location, subject, "directive", written, kind, value=value
                    )
                    self._found.signatures.append(
                        replace(
                            signature, is_autodoc=is_autodoc, may_be_gone=is_said_to_be_gone(node)
                        )
                    )
        self.block_topics[node] = names
        self._drop_label_title(names)
        is_class = role.removeprefix("auto") in ("class", "exception")
        if is_class or (role == "function" and not self._enclosing and not self._owner):
            self._owner = names
        outer, enclosing = self._body_of, (self._enclosing, self._enclosing_unqualified)
        # Code below a directive is an example, and not the signature again.
        self._body_of = self._turn_to(_Topic(subject, _section_of(node), has_fence=True))
        if is_class:
            self._enclosing, self._enclosing_unqualified = names, subject.unqualified
        self.visit_children(node)
        self.close_list()
        self._body_of, (self._enclosing, self._enclosing_unqualified) = outer, enclosing
        if outer and node.children:  # with no body, what follows it may be its description
            self._turn_to(outer)

    def _full_names(self, name: str, module: str) -> tuple[str, ...]:
        """What a name may mean here, as Sphinx reads it first."""
        meanings = []
        for outer in self._enclosing:
            parent, _, own = outer.rpartition(".")
            meanings.append(f"{parent}.{name}" if name.startswith(f"{own}.") else f"{outer}.{name}")
        meanings += [f"{module}.{name}"] if module and not meanings else []
        meanings += [name] if "." in name else []
        return tuple(dict.fromkeys(meanings))

    def _unqualified(self, name: str) -> str:
        outer = self._enclosing_unqualified
        own = outer.rpartition(".")[2]
        return f"{outer}.{name.removeprefix(f'{own}.')}" if outer else name

    def _title(self, node: nodes.TextElement) -> None:
        if not isinstance(node.parent, nodes.section) and not isinstance(node, nodes.rubric):
            return
        raw = node.rawsource or node.astext()
        text = plain_text(raw)
        self.close_list()
        if self._open_list(node, text):
            return
        text = _KIND_IN_FRONT.sub("", text)
        # `Cart.add` and `.add` are the member `add`.
        if self._owner and (member := _MEMBER.match(text)):
            is_own = member["owner"] in ("", self._owner[0].rpartition(".")[2])
            text = text[member.end() :] if is_own else text
        match = _TITLE.fullmatch(text)
        name, written = match.groups("") if match else ("", "")
        written = re.sub(r"^\(\)\s+[-–—:]\s.*", "()", written)  # as in "`f()` - what it does"
        if name and "." not in name and self._owner and (written or not name[0].isupper()):
            owner = self._owner[0]
            sibling = f"{self._module or owner.rpartition('.')[0]}.{name}"
            subject = Subject((*(f"{outer}.{name}" for outer in self._owner), sibling), owner)
        elif "." in name:
            subject = Subject(self._full_names(name, self._module))
            if name.rpartition(".")[2][0].isupper():
                self._owner = subject.names
        elif len(dotted := _DOTTED.findall(text)) == 1:
            subject, written = Subject((dotted[0],)), ""
        else:
            return
        subject = replace(subject, is_old=age_of(node) is Age.PAST)
        self._turn_to(_Topic(subject, _section_of(node)))
        if written:
            location = self._locator.take(node, raw)
            self._found.signatures.append(Signature(location, subject, "title", written))

    def _label(self, node: nodes.TextElement) -> None:
        """A line such as **Parameters** opens a list, and any other such line ends it."""
        text = (node.rawsource or node.astext()).strip()
        if len(text) < 40 and re.fullmatch(r"\*\*[^*]+\*\*\s*[:：]?|.*[:：]|.{1,4}", text):
            self.close_list()
            self._open_list(node, text)
        elif self._list:
            self._may_be_incomplete()  # more may be described in prose
            if self._list.parameters or self._list.other_names:
                self.close_list()

    def _open_list(self, node: nodes.TextElement, text: str) -> bool:
        kind, topic = parameters_heading(text), self._topic
        if not kind or not topic:
            return kind is not None
        is_main = kind == "main"
        if is_main and (topic.has_list or not _is_about(node, topic)):
            return True
        if is_main:
            topic.has_list, topic.list_section = True, _section_of(node)
        if _is_about(node, topic) or _continues_list(node, topic):
            location = self._locator.take(node, node.rawsource or text)
            self._list = ParameterList(location, topic.subject, lists_all_parameters=is_main)
            self._list_is_main = is_main
        return True

    def _may_be_incomplete(self) -> None:
        if self._list and self._topic and not self._list_is_main:
            self._topic.has_unread_list = True
        self._list = self._list and replace(self._list, lists_all_parameters=False)

    def _bullets(self, bullets: nodes.bullet_list) -> None:
        parameters: list[ParameterName] = []
        nested: list[str] = []
        for bullet in bullets.children:
            first = bullet.next_node(nodes.TextElement)
            text = (first.rawsource or first.astext()) if first else ""
            if first and (names := bullet_names(text)):
                location = self._locator.take(first, text)
                parameters += [self._locator.name_in(location, name) for name in names]
            else:
                self._may_be_incomplete()
            for inner in bullet.findall(nodes.list_item, include_self=False):
                if start := inner.next_node(nodes.TextElement):
                    nested += bullet_names(start.rawsource or start.astext()) or ()
        assert self._list
        self._list = replace(
            self._list,
            parameters=(*self._list.parameters, *parameters),
            other_names=(*self._list.other_names, *nested),
        )

    def close_list(self) -> None:
        if self._list and self._topic:
            self._add_list(self._list, self._topic)
        self._list = None

    def _add_list(self, listed: ParameterList, topic: _Topic) -> None:
        """The lists about one object name its parameters together."""
        lists = self._found.parameter_lists
        if listed.parameters or listed.other_names:
            topic.lists.append(len(lists))
            lists.append(listed)
        names = {parameter.name for n in topic.lists for parameter in lists[n].parameters}
        names.update(name for n in topic.lists for name in lists[n].other_names)
        for n in topic.lists:
            lists_all = lists[n].lists_all_parameters and not topic.has_unread_list
            lists[n] = replace(
                lists[n], other_names=tuple(sorted(names)), lists_all_parameters=lists_all
            )

    def _fields(self, fields: nodes.field_list) -> None:
        # As in Sphinx, the fields in a directive's own body are that directive's.
        topic = self._body_of if OBJECT in fields.parent.attributes else None
        topic = topic or self._topic
        topic = topic if topic and _is_about(fields, topic) else None
        if topic:  # before the list takes these lines
            described = describe_fields(fields, topic.subject, self._locator)
            self._found.parameter_descriptions += described
        parameters = []
        for entry in fields.findall(nodes.field_name):
            text = entry.rawsource or entry.astext()
            if (match := FIELD.fullmatch(text)) and (names := names_in(match["name"])):
                location = self._locator.take(entry, f":{text}:")
                parameters += [self._locator.name_in(location, name) for name in names]
        if parameters and topic:
            listed = ParameterList(parameters[0].location, topic.subject, tuple(parameters))
            self._add_list(listed, topic)
        self.visit_children(fields)

    def _summary(self, node: nodes.Element) -> None:
        """With `:toctree:`, autosummary writes a page for each row."""
        path, rough = self._locator.rough(node)
        line = self._locator.nearest(path, rough, lambda held: "autosummary" in held)
        source, row = self._locator.source(path), line
        for name in _SUMMARY_ROW.findall(f"{node['argument']}\n{node.astext()}"):
            names = (*self._full_names(name, self._module), f"{self._module}.{name}")
            subject = Subject(tuple(dict.fromkeys(names)))
            written = re.compile(rf"(.*autosummary\S*)?\s*~?{re.escape(name)}(?![\w.])")
            below = range(row, len(source.lines) + 1)
            row = next((number for number in below if written.match(source.line(number))), row)
            self._found.summary_rows.append(Mention(source.span(row, name), subject))
            if "toctree" in dict(node["options"]):
                self._found.stubs.append(Mention(Location(path, line), subject))

    def _code(self, node: nodes.FixedTextElement) -> None:
        if node.get("directive") == "autosummary":
            self._summary(node)
        topic = self._topic
        names = topic.subject.names if topic else ()
        self.block_topics[node] = (*names, *self._enclosing, *self._owner)
        is_python = node.get("language", "").lower() in PYTHON_LANGUAGES
        is_first = topic and not topic.has_fence and _section_of(node) is topic.section
        if topic and is_first and is_python and isinstance(node, nodes.literal_block):
            topic.has_fence = True
            self._fence(node, topic)

    def _fence(self, node: nodes.literal_block, topic: _Topic) -> None:
        """The first code under a title may be the signature of what the title names."""
        title = topic.section.next_node(nodes.title) if topic.section else None
        heading = plain_text(title.rawsource) if title else ""
        code = _FILLER_LINE.sub("", node.astext())
        matches = [(text, _SIGNATURE.fullmatch(text)) for text in _separate(code)]
        found = []
        for text, match in matches:
            if not match or match[2].lstrip()[:1] not in ("", "(", "（"):
                return
            name, written = match[1], match[2].strip()
            is_named = any(f".{full}".endswith(f".{name}") for full in topic.subject.names)
            if not is_named or name.rpartition(".")[2] not in heading:
                if "." in name and len(matches) == 1:  # a table below is about this instead
                    self._latest[name.partition(".")[0]] = (name,)
                return
            if is_definition := text.startswith(("def ", "class ", "async ")):
                written = re.sub(r":\s*(\.\.\.)?$", "", written)
            location = self._locator.take(node, text, 1)
            subject = replace(topic.subject, is_old=age_of(node) is Age.PAST)
            found.append(Signature(location, subject, "fence", written, "", is_definition))
        self._drop_label_title(topic.subject.names if found else ())
        self._found.signatures += found


def _section_of(node: nodes.Element) -> nodes.Element | None:
    parent = node.parent
    while parent is not None and not isinstance(parent, nodes.section):
        parent = parent.parent
    return parent


def _is_about(node: nodes.Element, topic: _Topic) -> bool:
    """Whether no heading about something else stands between the topic and this node."""
    section = _section_of(node)
    if not isinstance(node, nodes.title) or section is None:
        return section is topic.section
    if _section_of(section) is topic.section:
        return True
    before = section.parent.index(section) - 1
    return before >= 0 and section.parent[before] is topic.section


def _continues_list(node: nodes.Element, topic: _Topic) -> bool:
    """Whether a heading such as "Other Parameters" stands in or beside the main list's section."""
    section, main = _section_of(node), topic.list_section
    if section is None or main is None or main is topic.section:
        return False
    if not isinstance(node, nodes.title):
        return section is main
    return section.parent is main or section.parent is main.parent


def _separate(text: str) -> Iterator[str]:
    """The signatures in some lines. One goes on while its brackets are open."""
    pending, depth = "", 0
    for line in text.replace("\\\n", "").split("\n"):
        pending += line + "\n"
        depth += sum(map(line.count, "(（")) - sum(map(line.count, ")）"))
        if depth <= 0:
            yield from [pending.strip()] if pending.strip() else []
            pending, depth = "", 0
    if pending.strip():
        yield pending.strip()
