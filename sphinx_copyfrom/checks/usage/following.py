"""Follow imports, variables and subclasses through the blocks of a page.

A name is followed only while every value that it may have is one of the library's. Nothing here
asks the library: `x = lib.f()` is recorded as `lib.f.()`, and the worker says later of which class
that is an instance.
"""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

from ...examples.uses import bindings, own_names
from ...worker.protocol import (
    AWAITED,
    CALLED,
    ENTERED,
    ENTERED_ASYNC,
    INSTANCE,
    ITEM,
    STEPS,
    SUBCLASS,
)
from .declarations import annotated_class, only_base, shows_all_its_members
from .fragments import Fragment
from .uses import Call, Use, Word

Meanings = tuple[str, ...]  # empty if the name may be anything
Scope = dict[str, Meanings]

_SUPER = "super()"  # its key in a method's scope
_CHANGED_BY_READING = ("_added", "_earlier", "_imported", "_registered", "_usual", "own_names")
_MAX_MEANINGS = 8
_MAX_PATH = 300  # characters
_CAUGHT = re.compile(r"\b((Attribute|Import|ModuleNotFound|Type)Error|(Base)?Exception)\b")
_EXPECTS_FAILURE = re.compile(r"raises|suppress|ShouldRaise", re.IGNORECASE)
_REGISTERS = re.compile(r"(def|define|declare|register|add|create|install|new)(_\w+)?")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BRANCHING = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar, ast.Match)


def _either(*choices: Meanings) -> Meanings:
    every = tuple(dict.fromkeys(path for meanings in choices for path in meanings))
    return every if all(choices) and len(every) <= _MAX_MEANINGS else ()


def _after(meanings: Meanings, step: str) -> Meanings:
    paths = tuple(f"{path}.{step}" for path in meanings)
    return paths if all(len(path) < _MAX_PATH for path in paths) else ()


class Follower:
    """Give it the blocks of one page, in order.

    The blocks of a page need not continue one another. One may import `nn` from PyTorch and the
    next from Paddle, so a name that a block does not bind may mean whatever it meant before.
    The cells of a notebook do, which `is_one_program` says.

    `exports` has the paths of names that may be used without an import, and `members` the names
    that any block of the page gives to a class.
    """

    def __init__(
        self,
        packages: Collection[str],
        exports: Mapping[str, str],
        members: Collection[str] = (),
        *,
        is_one_program: bool = False,
    ) -> None:
        self.packages, self._is_one_program = packages, is_one_program
        self._exports, self._members = exports, members
        self._imported: set[str] = set()  # names that `from lib import` gave, as they are there
        self.own_names: set[str] = set()  # all the others that the page binds
        # What a variable has been wherever the page gave it a value, in functions too. A parameter
        # of that name with no annotation, or a name that nothing binds, is probably the same.
        self._usual: Scope = {}
        self._untyped: set[str] = set()  # such parameters of the function that is being read
        self._earlier: Scope = {}
        self._starred: list[str] = []  # modules whose names were all imported
        self._added: set[str] = set()  # paths that the page sets, or tests for
        self._registered: set[str] = set()  # names that the page asks the library to make
        self._globals: set[str] = set()  # names that some function may rebind
        self._lines: Sequence[str] = ()
        self._uses: list[Use] = []
        self._statements: list[ast.stmt] = []
        self._rebound: list[str] | None = None  # the names that the block binds more than once
        self._is_guarded = False

    def import_all(self, module: str) -> None:
        if module.partition(".")[0] in self.packages:
            self._starred.insert(0, module)

    def read_aside(self, fragment: Fragment) -> list[Use]:
        """For code in a sentence, which binds no name for what follows it."""
        aside = copy(self)
        vars(aside).update((k, copy(v)) for k, v in vars(self).items() if k in _CHANGED_BY_READING)
        return aside.read(fragment)

    def read(self, fragment: Fragment) -> list[Use]:
        self._lines, self._uses, scope = fragment.lines, [], Scope()
        self._statements, self._rebound = fragment.statements, None
        try:
            self._body(fragment.statements, scope)
        except RecursionError:
            scope = dict.fromkeys([*scope, *self._earlier], ())
        for name, meanings in scope.items():
            before = meanings if self._is_one_program else self._earlier.get(name, meanings)
            self._earlier[name] = _either(meanings, before)
        self.own_names.update(scope.keys() - self._imported)
        return [replace(use, may_fail=True) if self._is_added(use) else use for use in self._uses]

    def _is_added(self, use: Use) -> bool:
        return any(f"{path}.".startswith(f"{a}.") for a in self._added for path in use.paths)

    def _meanings(self, name: str, scope: Scope) -> Meanings:
        found = scope.get(name, self._earlier.get(name))
        return found if found is not None else (name,) * (name in self.packages)

    def _word(self, text: str, line: int | None, offset: int | None, shift: int = 0) -> Word:
        """The parser counts lines from 1, and columns in bytes."""
        index = (line or 1) - 1
        start = "".join(self._lines[index : index + 1]).encode()[:offset].decode(errors="ignore")
        return Word(text, index, len(start) + shift)

    @contextmanager
    def _guarded(self, is_guarded: object) -> Iterator[None]:
        before, self._is_guarded = self._is_guarded, self._is_guarded or bool(is_guarded)
        try:
            yield
        finally:
            self._is_guarded = before

    def _add(self, use: Use) -> None:
        if made := tuple(word.text for word in use.attributes if word.text in self._registered):
            use = replace(use, registered=made)
        names = [word.text for word in use.attributes] + ["__init__", "__new__"] * bool(use.call)
        if defined := tuple(name for name in names if name in self._members):
            use = replace(use, defined=defined)
        self._uses.append(replace(use, may_fail=True) if self._is_guarded else use)

    def _body(self, nodes: Iterable[ast.AST | None], scope: Scope) -> None:
        for node in filter(None, nodes):
            self._visit(node, scope)

    def _visit(self, node: ast.AST, scope: Scope) -> Meanings:
        """Returns what an expression stands for."""
        if isinstance(node, ast.Name | ast.Attribute | ast.Call):
            return self._expression(node, scope)
        if isinstance(node, ast.Expr):
            self._expression(node.value, scope, stands_alone=True)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node, scope)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            self._assignment(node, scope)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            held = self._visit(node.value, scope)
            self._visit(node.slice, scope)
            return () if isinstance(node.slice, ast.Slice) else _after(held, ITEM)
        elif isinstance(node, ast.Await):
            return _after(self._visit(node.value, scope), AWAITED)
        elif isinstance(node, _FUNCTIONS):
            self._function(node, scope)
        elif isinstance(node, ast.ClassDef):
            self._class(node, scope)
        elif isinstance(node, ast.ExceptHandler) and node.name:
            scope[node.name] = _after(self._visit(node.type, scope) if node.type else (), INSTANCE)
            self._body(node.body, scope)
        elif isinstance(node, _COMPREHENSIONS):
            self._body(ast.iter_child_nodes(node), scope | dict.fromkeys(bindings([node]), ()))
        elif isinstance(node, _BRANCHING):
            self._branches(node, scope)
        elif isinstance(node, ast.With | ast.AsyncWith):
            for item in node.items:
                manager = self._visit(item.context_expr, scope)
                if item.optional_vars:
                    step = ENTERED if isinstance(node, ast.With) else ENTERED_ASYNC
                    self._target(item.optional_vars, _after(manager, step), scope)
            with self._guarded(any(_EXPECTS_FAILURE.search(ast.unparse(i)) for i in node.items)):
                self._body(node.body, scope)
        elif isinstance(node, ast.Global):
            self._globals.update(node.names)
        elif not isinstance(node, ast.Constant | ast.expr_context | ast.operator):
            scope.update(dict.fromkeys(own_names(node), ()))
            self._body(ast.iter_child_nodes(node), scope)
        return ()

    def _expression(self, node: ast.expr, scope: Scope, stands_alone: bool = False) -> Meanings:
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call):
            return self._visit(node, scope)
        if not isinstance(node, ast.Call) and not isinstance(node.ctx, ast.Load):
            self._target(node, (), scope)
            return ()
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "super":
            return scope.get(_SUPER, ())
        first = self._arguments(node, scope) if isinstance(node, ast.Call) else ()
        root = node.func if isinstance(node, ast.Call) else node
        attributes: list[ast.Attribute] = []
        while isinstance(root, ast.Attribute):
            attributes.insert(0, root)
            root = root.value
        name = root.id if isinstance(root, ast.Name) else ""
        if name == "self" and attributes[1:] and self._usual.get(f"self.{attributes[0].attr}"):
            root = attributes.pop(0)
            name = f"self.{root.attr}"
        meanings = self._meanings(name, scope) if name else self._visit(root, scope)
        is_call, is_sketch, is_usual = isinstance(node, ast.Call), False, False
        is_free = name not in scope and name not in self._earlier and not hasattr(builtins, name)
        if name and not meanings and is_free and is_call and not attributes:
            meanings = tuple(f"{module}.{name}" for module in self._starred)
        if not meanings and is_free and _is_telling(name, attributes, is_call):
            meanings, is_sketch = self._exported(name), True
        if not meanings and attributes and (is_free or name in self._untyped):
            meanings, is_sketch, is_usual = self._usual.get(name, ()), True, True
        is_bound = name in self._imported and all(m.endswith(f".{name}") for m in meanings)
        if not meanings or not (attributes or is_call or is_bound):
            return meanings
        start = self._word(name, root.lineno, root.col_offset)
        words = (
            self._word(a.attr, a.end_lineno, a.end_col_offset, -len(a.attr)) for a in attributes
        )
        call = self._call(node, stands_alone, first) if isinstance(node, ast.Call) else None
        call = call.with_only_keywords() if call and is_sketch else call
        is_mention = stands_alone and not call
        is_guess = is_usual or (is_sketch and meanings[0].count(".") > 1)
        use = Use(
            start, meanings, tuple(words), call, is_mention, is_bound=is_bound, is_guess=is_guess
        )
        self._add(use)
        if is_usual:
            return ()
        return _after(tuple(use.paths), CALLED) if call else tuple(use.paths)

    def _bind(self, name: str, meanings: Meanings, scope: Scope) -> None:
        scope[name] = meanings
        self._imported.discard(name)
        is_instance = all(path.endswith(STEPS) and not path.endswith(SUBCLASS) for path in meanings)
        own = meanings if is_instance else ()
        self._usual[name] = _either(own, self._usual.get(name, own))

    def _exported(self, name: str) -> Meanings:
        return (self._exports[name],) if name in self._exports else ()

    def _named(self, node: ast.expr | None, scope: Scope) -> Meanings:
        """The class that an annotation or a base names. No use is recorded."""
        if not (named := annotated_class(node)):
            return ()
        root, dot, rest = ast.unparse(named).partition(".")
        is_free = root not in scope and root not in self._earlier
        meanings = self._meanings(root, scope) or (self._exported(root) if is_free else ())
        return tuple(path + dot + rest for path in meanings)

    def _arguments(self, node: ast.Call, scope: Scope) -> Meanings:
        """Returns what the first one stands for."""
        values = [self._visit(argument, scope) for argument in node.args]
        self._body((keyword.value for keyword in node.keywords), scope)
        match node:
            case ast.Call(ast.Name("hasattr" | "setattr"), [_, ast.Constant(str(name)), *_]):
                self._added.update(f"{path}.{name}" for path in values[0])
            case ast.Call(
                ast.Name(called) | ast.Attribute(_, called), [ast.Constant(str(name)), *_]
            ):
                self._registered.update([name] if _REGISTERS.fullmatch(called) else ())
        return values[0] if values and node.keywords else ()

    def _call(self, node: ast.Call, stands_alone: bool, first: Meanings) -> Call:
        plain = [argument for argument in node.args if not isinstance(argument, ast.Starred)]
        is_elided = any(map(_is_elided, node.args))
        return Call(
            tuple(a.id if isinstance(a, ast.Name) else "" for a in plain if not _is_elided(a)),
            tuple(self._word(k.arg, k.lineno, k.col_offset) for k in node.keywords if k.arg),
            has_more_positional=is_elided or len(plain) < len(node.args),
            has_more_keywords=is_elided or not all(keyword.arg for keyword in node.keywords),
            stands_alone=stands_alone,
            first=first,
        )

    def _assignment(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr, scope: Scope) -> None:
        meanings = self._visit(node.value, scope) if node.value else ()
        if isinstance(node, ast.AnnAssign):
            if not node.value and not isinstance(node.target, ast.Name):
                return  # more likely output, such as `lib.errors.Full: disk`
            self._visit(node.annotation, scope)
            meanings = meanings or _after(self._named(node.annotation, scope), INSTANCE)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self._target(target, meanings, scope)

    def _target(self, node: ast.expr, meanings: Meanings, scope: Scope) -> None:
        if isinstance(node, ast.Name):
            self._bind(node.id, meanings, scope)
        elif isinstance(node, ast.Attribute):
            if ast.unparse(node.value) == "self":
                self._bind(f"self.{node.attr}", meanings, {})
            self._added.update(f"{path}.{node.attr}" for path in self._visit(node.value, scope))
        else:
            self._visit(node, scope)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                path = self._module(alias.name, self._word("", alias.lineno, alias.col_offset))
                top = alias.name.partition(".")[0]
                scope[alias.asname or top] = path if alias.asname or not path else (top,)
            return
        start, module = self._word("", node.lineno, node.col_offset), node.module or ""
        start = start._replace(column=self._lines[start.line].find(module, start.column + 4))
        holder = () if node.level else self._module(module, start)
        for alias in node.names:
            if alias.name == "*":
                self.import_all("".join(holder))
                continue
            word = self._word(alias.name, alias.lineno, alias.col_offset)
            scope[alias.asname or alias.name] = tuple(f"{path}.{alias.name}" for path in holder)
            if holder:
                self._add(Use(word, holder, (word,), is_import=not alias.asname))
                self._imported.update([] if alias.asname else [alias.name])

    def _module(self, name: str, start: Word) -> Meanings:
        root, *attributes = dotted_words(name, start.line, start.column)
        if root.text not in self.packages:
            return ()
        if attributes:
            self._add(Use(root, (root.text,), tuple(attributes)))
        return (name,)

    def _function(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
        scope: Scope,
        owner: Meanings = (),
    ) -> None:
        """`owner` is the class of which it is a method."""
        body = [node.body] if isinstance(node, ast.Lambda) else node.body
        outer = [child for child in ast.iter_child_nodes(node) if child not in body]
        self._body(outer, dict(scope))
        if self._rebound is None:
            bound = Counter(bindings(self._statements))
            self._rebound = [name for name, times in bound.items() if times > 1]
        # A function runs later, when a variable may have any of the values that the block gives it.
        changing = (n for n in self._rebound if any("(" in p for p in self._meanings(n, scope)))
        inner = scope | dict.fromkeys([*bindings([node]), *changing], ())
        positional = [*node.args.posonlyargs, *node.args.args]
        for argument in (*positional, *node.args.kwonlyargs):
            if argument.annotation:
                self._bind(
                    argument.arg, _after(self._named(argument.annotation, scope), INSTANCE), inner
                )
        if owner and positional and positional[0].arg in ("self", "cls"):
            inner[positional[0].arg] = (
                _after(owner, INSTANCE) if positional[0].arg == "self" else owner
            )
        self.own_names.update(bindings([node.args]))
        around = self._untyped
        self._untyped = {a.arg for a in positional if not a.annotation} - {"self", *bindings(body)}
        self._body(body, inner)
        self._untyped = around
        scope.update(dict.fromkeys([*own_names(node), *self._globals], ()))

    def _class(self, node: ast.ClassDef, scope: Scope) -> None:
        self._body([c for c in ast.iter_child_nodes(node) if c not in node.body], dict(scope))
        base = self._named(only_base(node), scope)
        derived = _after(tuple(path.removesuffix(f".{SUBCLASS}") for path in base), SUBCLASS)
        own = derived if shows_all_its_members(node, self._lines) else ()
        inner = scope | {_SUPER: _after(base, CALLED)}
        for statement in node.body:
            self._override(statement, [self._named(one, scope) for one in node.bases])
            if isinstance(statement, _FUNCTIONS):
                self._function(statement, inner, own)
            else:
                self._visit(statement, inner)
        scope.update(dict.fromkeys(self._globals, ()) | {node.name: own})

    def _override(self, member: ast.stmt, bases: Iterable[Meanings]) -> None:
        """If the base has renamed this member, the library no longer looks at the page's."""
        match member:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                start = self._word(name, member.lineno, member.col_offset)
                word = start._replace(
                    column=self._lines[start.line].find(f" {name}", start.column) + 1
                )
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                word = self._word(name, member.lineno, member.col_offset)
            case _:
                return
        for base in filter(None, bases) if not name.startswith("_") else ():
            self._add(Use(word, base, (word,), is_override=True))

    def _branches(self, node: ast.stmt, scope: Scope) -> None:
        bound = bindings([node])
        unsure = scope | dict.fromkeys(bound, ())
        starts: list[tuple[Sequence[ast.AST], Scope]]
        is_guarded = False
        if isinstance(node, ast.If):
            self._visit(node.test, scope)
            is_guarded = "version" in ast.unparse(node.test).lower()
            starts = [(node.body, dict(scope)), (node.orelse, dict(scope))]
        elif isinstance(node, ast.Try | ast.TryStar):
            caught = (ast.unparse(h.type) if h.type else "Exception" for h in node.handlers)
            is_guarded = any(map(_CAUGHT.search, caught))
            starts = [(node.body + node.orelse, dict(scope))]
            starts += [([handler], dict(unsure)) for handler in node.handlers]
        elif isinstance(node, ast.Match):
            self._visit(node.subject, scope)
            starts = [*(([case], dict(scope)) for case in node.cases), ([], dict(scope))]
        else:
            starts = [(list(ast.iter_child_nodes(node)), unsure), ([], dict(scope))]
        with self._guarded(is_guarded):
            for body, own in starts:
                self._body(body, own)
        for name in bound:
            if choices := [own[name] for _, own in starts if name in own]:
                scope[name] = _either(*choices)
        self._body(getattr(node, "finalbody", ()), scope)


def dotted_words(name: str, line: int, column: int) -> list[Word]:
    return [Word(part[0], line, column + part.start()) for part in re.finditer(r"[^.]+", name)]


def _is_telling(name: str, attributes: Sequence[ast.Attribute], is_call: bool) -> bool:
    """Whether a name that nothing binds is more likely the library's than the reader's own."""
    if name[:1].isupper():  # the reader's own class may have the same name, and any constant
        return not any(attribute.attr.isupper() for attribute in attributes[:1])
    return attributes[0].attr[0].isupper() if attributes else is_call and "_" in name


def _is_elided(node: ast.expr) -> bool:
    """`...`, or the `*_` that it became where Python does not allow it."""
    match node:
        case ast.Starred(ast.Name("_")):
            return True
    return isinstance(node, ast.Constant) and node.value is ...
