"""Find what a page claims about the API.

This reads the page as written, without Sphinx, even during a build. So both front ends see the
same claims, and what autodoc generates is none of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from docutils import nodes

from ..model import Claim, Item
from .inline import PYTHON_LANGUAGES
from .names import NAME, bullet_names, names_in, names_used, parameters_heading, undressed
from .places import Places
from .standins import PYTHON_OBJECT
from .tables import table_claims

_SIGNATURE = re.compile(
    rf"(?:(?:async |def |class |static |@)\s*)*({NAME})(?:\[[^\]]*\])?(\s*[(（].*|.*)", re.S
)
_TITLE = re.compile(rf"({NAME})([(（].*)?", re.DOTALL | re.ASCII)
_DOTTED = re.compile(r"(?<!\w)[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++", re.ASCII)
_KIND_IN_FRONT = re.compile(
    r"^(\*|<kbd>)?(class|def|function|method)(\*|</kbd>)?\s+(?=[\w.]+[(（.])"
)
_FIELD = re.compile(r"(param|parameter|arg|argument|key|keyword|kwarg|kwparam)\s+(?:.*\s)?(\S+)")


@dataclass
class _Subject:
    """The object that the text at hand is about, and the section that says so."""

    names: tuple[str, ...]
    section: nodes.Element | None
    owner: str = ""
    has_list: bool = False
    has_fence: bool = False


@dataclass
class _OpenList:
    claim: Claim
    items: list[Item] = field(default_factory=list)
    whole: bool = True


def read_claims(document: nodes.document, places: Places) -> list[Claim]:
    reader = _Reader(places)
    reader.visit_children(document)
    reader.close_list()
    return reader.claims + reader.unchecked


class _Reader:
    def __init__(self, places: Places) -> None:
        self.claims: list[Claim] = []
        self.unchecked: list[Claim] = []
        self._places = places
        self._module = ""
        self._enclosing: tuple[str, ...] = ()  # the names of the class whose body this is
        self._owner: tuple[str, ...] = ()  # those of the class that the page is about
        self._subject: _Subject | None = None
        self._latest: dict[str, tuple[str, ...]] = {}  # by package, for tables
        self._list: _OpenList | None = None

    def visit_children(self, node: nodes.Element) -> None:
        for child in node.children:
            if isinstance(child, nodes.Element):
                self._visit(child)

    def _visit(self, node: nodes.Element) -> None:
        if PYTHON_OBJECT in node.attributes:
            self._directive(node)
        elif isinstance(node, nodes.title | nodes.rubric):
            self._title(node)
        elif isinstance(node, nodes.paragraph | nodes.term):
            self._label(node)
        elif isinstance(node, nodes.literal_block):
            self._fence(node)
            self._code(node)
        elif isinstance(node, nodes.doctest_block):
            self._code(node)
        elif isinstance(node, nodes.bullet_list) and self._list:
            self._bullets(node, self._list)
        elif isinstance(node, nodes.field_list):
            self._fields(node)
        elif isinstance(node, nodes.table):
            subjects = tuple(name for names in self._latest.values() for name in names)
            self.claims += table_claims(node, subjects, self._places)
        elif isinstance(node, nodes.system_message):
            if self._list:  # broken markup may have swallowed some of it
                self._list.whole = False
        elif not (self._list and isinstance(node, nodes.Admonition)):
            self.visit_children(node)

    def _be_about(self, names: tuple[str, ...], node: nodes.Element, owner: str = "") -> _Subject:
        self.close_list()
        self._subject = _Subject(names, _section_of(node), owner)
        for name in reversed(names):
            self._latest[name.partition(".")[0]] = names
        return self._subject

    def _supersede_title(self, names: tuple[str, ...]) -> None:
        """Above a full signature, the title `step()` is only a label."""
        self.claims[-3:] = [
            claim
            for claim in self.claims[-3:]
            if (claim.form, claim.text) != ("title", "()") or not set(claim.names) & set(names)
        ]

    def _directive(self, node: nodes.Element) -> None:
        role, argument, module = node[PYTHON_OBJECT]
        if role in ("module", "currentmodule", "automodule"):
            self._module, self._owner = "" if argument == "None" else argument, ()
            if role == "module":
                self.claims.append(Claim("module", *self._places.take(node, argument), (argument,)))
            self.visit_children(node)
            return
        names: tuple[str, ...] = ()
        for text in _separate(argument):
            if match := _SIGNATURE.fullmatch(text):
                names = self._full_names(match[1], module or self._module)
                if role.startswith("auto"):
                    self.unchecked.append(Claim("auto", *self._places.take(node, text), names))
                else:
                    written = match[2].strip() if match[2].lstrip()[:1] in "(（" else ""
                    self.claims.append(Claim(role, *self._places.take(node, text), names, written))
        self._supersede_title(names)
        self._be_about(names, node).has_fence = True  # code below a directive is an example
        enclosing = self._enclosing
        is_class = role.removeprefix("auto") in ("class", "exception")
        if is_class or (role == "function" and not enclosing and not self._owner):
            self._owner = names
        self._enclosing = names if is_class else enclosing
        self.visit_children(node)
        self._enclosing = enclosing
        self.close_list()

    def _full_names(self, name: str, module: str) -> tuple[str, ...]:
        """What a name may mean here, as Sphinx reads it first."""
        meanings = []
        for outer in self._enclosing:
            parent, _, own = outer.rpartition(".")
            meanings.append(f"{parent}.{name}" if name.startswith(f"{own}.") else f"{outer}.{name}")
        meanings += [f"{module}.{name}"] if module and not meanings else []
        meanings += [name] if "." in name else []
        return tuple(dict.fromkeys(meanings))

    def _title(self, node: nodes.TextElement) -> None:
        if not isinstance(node.parent, nodes.section) and not isinstance(node, nodes.rubric):
            return
        raw = node.rawsource or node.astext()
        text = undressed(raw)
        self.close_list()
        if self._open_list(node, text):
            return
        text = _KIND_IN_FRONT.sub("", text)
        if self._owner:  # `Cart.add` and `.add` are the member `add`
            text = re.sub(
                rf"^({re.escape(self._owner[0].rpartition('.')[2])})?\.(?=\w+[(（])", "", text
            )
        match, dotted = _TITLE.fullmatch(text), _DOTTED.findall(text)
        if (
            match
            and "." not in match[1]
            and self._owner
            and (match[2] or not match[1][0].isupper())
        ):
            owner = self._owner[0]
            sibling = f"{self._module or owner.rpartition('.')[0]}.{match[1]}"
            self._be_about((*(f"{name}.{match[1]}" for name in self._owner), sibling), node, owner)
        elif match and "." in match[1]:
            self._be_about(self._full_names(match[1], self._module), node)
            if match[1].rpartition(".")[2][0].isupper():
                self._owner = self._subject.names if self._subject else ()
        elif len(dotted) == 1:
            self._be_about((dotted[0],), node)
            return
        else:
            return
        if match[2] and self._subject:
            place = self._places.take(node, raw)
            self.claims.append(
                Claim("title", *place, self._subject.names, match[2], self._subject.owner)
            )

    def _label(self, node: nodes.TextElement) -> None:
        """A line such as **Parameters** opens a list, and any other such line ends it."""
        text = (node.rawsource or node.astext()).strip()
        if len(text) < 40 and re.fullmatch(r"\*\*[^*]+\*\*\s*[:：]?|.*[:：]|.{1,4}", text):
            self.close_list()
            self._open_list(node, text)
        elif self._list:
            self._list.whole = False  # more may be described in prose
            if self._list.items:
                self.close_list()

    def _open_list(self, node: nodes.TextElement, text: str) -> bool:
        kind, subject = parameters_heading(text), self._subject
        if (
            kind
            and subject
            and _is_about(node, subject)
            and (kind == "keyword" or not subject.has_list)
        ):
            subject.has_list |= kind == "main"
            place = self._places.take(node, node.rawsource or text)
            claim = Claim("list", *place, subject.names, owner=subject.owner)
            self._list = _OpenList(claim, whole=kind == "main")
        return kind is not None

    def _bullets(self, bullets: nodes.bullet_list, into: _OpenList) -> None:
        for bullet in bullets.children:
            first = bullet.next_node(nodes.TextElement)
            text = (first.rawsource or first.astext()) if first else ""
            names = bullet_names(text)
            if first and names:
                line = self._places.take(first, text)[1]
                into.items += [Item(name, line) for name in names]
            else:
                into.whole = False
            for inner in bullet.findall(nodes.list_item, include_self=False):  # a slip of indent
                start = inner.next_node(nodes.TextElement)
                nested = bullet_names(start.rawsource or start.astext()) if start else None
                into.items += [Item(name, 0) for name in nested or ()]

    def close_list(self) -> None:
        if self._list and self._list.items:
            items = tuple(self._list.items)
            self.claims.append(replace(self._list.claim, items=items, whole=self._list.whole))
        self._list = None

    def _fields(self, fields: nodes.field_list) -> None:
        items, path = [], ""
        for entry in fields.findall(nodes.field_name):
            text = entry.rawsource or entry.astext()
            if (match := _FIELD.fullmatch(text)) and (names := names_in(match[2])):
                path, line = self._places.take(entry, f":{text}:")
                items += [Item(name, line) for name in names]
        subject = self._subject
        if items and subject and _is_about(fields, subject):
            claim = Claim("list", path, items[0].line, subject.names, owner=subject.owner)
            self.claims.append(replace(claim, items=tuple(items), whole=True))
        self.visit_children(fields)

    def _code(self, node: nodes.FixedTextElement) -> None:
        """Code may be a copy of the example of what the text is about, or of what it uses."""
        text = node.astext().strip("\n")
        # A single line is a signature or a phrase, more likely than an example.
        if "\n" not in text or node.get("language", "").lower() not in PYTHON_LANGUAGES:
            return
        about = (*(self._subject.names if self._subject else ()), *self._enclosing, *self._owner)
        if names := tuple(dict.fromkeys([*about, *names_used(text, about)])):
            self.unchecked.append(Claim("code", *self._places.of_block(node, text), names, text))

    def _fence(self, node: nodes.literal_block) -> None:
        subject = self._subject
        if not subject or subject.has_fence or _section_of(node) is not subject.section:
            return
        if node.get("language", "").lower() not in PYTHON_LANGUAGES:
            return
        subject.has_fence = True
        title = subject.section.next_node(nodes.title) if subject.section else None
        heading = undressed(title.rawsource) if title else ""
        code = re.sub(
            r"(?m)^\s*(#.*|(@(class|static)method|\.\.\.|pass)\s*$)\n?", "", node.astext()
        )
        matches = [(text, _SIGNATURE.fullmatch(text)) for text in _separate(code)]
        claims = []
        for text, match in matches:
            if not match or match[2].lstrip()[:1] not in ("", "(", "（"):
                return
            name, written = match[1], match[2].strip()
            is_named = any(f".{full}".endswith(f".{name}") for full in subject.names)
            if not is_named or name.rpartition(".")[2] not in heading:
                if "." in name and len(matches) == 1:  # a table below is about this instead
                    self._latest[name.partition(".")[0]] = (name,)
                return
            if is_definition := text.startswith(("def ", "class ", "async ")):
                written = re.sub(r":\s*(\.\.\.)?$", "", written)
            claims.append(
                Claim(
                    "fence",
                    *self._places.take(node, text, 1),
                    subject.names,
                    written,
                    subject.owner,
                    whole=is_definition,
                )
            )
        self._supersede_title(subject.names if claims else ())
        self.claims += claims


def _section_of(node: nodes.Element) -> nodes.Element | None:
    parent = node.parent
    while parent is not None and not isinstance(parent, nodes.section):
        parent = parent.parent
    return parent


def _is_about(node: nodes.Element, subject: _Subject) -> bool:
    """Whether no heading about something else stands between the subject and this node."""
    section = _section_of(node)
    if not isinstance(node, nodes.title) or section is None:
        return section is subject.section
    if _section_of(section) is subject.section:
        return True
    before = section.parent.index(section) - 1
    return before >= 0 and section.parent[before] is subject.section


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
