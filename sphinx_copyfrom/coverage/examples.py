"""Run the examples that a check would run, and credit each to the objects that it is about."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from ..checks.examples import example_of
from ..checks.references import ResolvedReference, resolve_all
from ..checks.sessions.building import Session
from ..engine.engine import Engine
from ..examples.example import Example
from ..examples.judging import Outcome
from ..examples.proof import statements_that_ran
from ..examples.statements import Statement
from ..examples.uses import ends_alike, imports_of, syntax_tree, used_paths
from ..library.answers import MemberList, Question
from ..sources.docstrings import find_blocks
from .objects import PublicApi, PublicObject
from .results import ExampleState

_Credits = Iterator[tuple[PublicObject, ExampleState]]


def example_states(engine: Engine, api: PublicApi) -> dict[PublicObject, ExampleState]:
    """The state of each object's best example."""
    states: dict[PublicObject, ExampleState] = dict.fromkeys(api.objects, "none")
    for own, state in _Examples(engine, api).credits():
        states[own] = min(states[own], state, key=get_args(ExampleState).index)
    return states


class _Examples:
    def __init__(self, engine: Engine, api: PublicApi) -> None:
        self._engine, self._api, self._library = engine, api, engine.library
        self._holders: dict[str, list[tuple[PublicObject, str]]] = defaultdict(list)  # by docstring

    def credits(self) -> _Credits:
        yield from self._written()
        engine = self._engine
        references = [r for page in engine.documents.values() for r in page.references]
        copied = [
            (own, resolved, example_of(resolved, engine.context))
            for resolved in resolve_all(references, engine.context).values()
            if isinstance(resolved, ResolvedReference)
            if (own := self._api.owner_of(resolved.object_path))
        ]
        tasks = engine.tasks(engine.documents) + engine.library_tasks
        sessions = [task.part for task in tasks if isinstance(task.part, Session)]
        examples = [example for _, resolved, example in copied if resolved.run]
        self._library.run(examples + [session.example for session in sessions])
        for own, resolved, example in copied:
            names = (resolved.object_path, *own.names)
            yield own, self._own_state(example, names) if resolved.run else "not-run"
        for session in sessions:
            yield from self._session(session)

    def _written(self) -> _Credits:
        """An example in a docstring is at least there, even if nothing runs it."""
        self._library.ask(Question("members", own.name) for own in self._api.objects)
        for own in self._api.objects:
            answer = self._library.answer(Question("members", own.name))
            for path, docstring in answer.objects.items() if isinstance(answer, MemberList) else ():
                if text := docstring.text:
                    self._holders[text].append((own, path))
                    if any(block.is_python for block in find_blocks(text)):
                        yield own, "not-run"

    def _run(self, example: Example) -> tuple[list[Statement], ExampleState]:
        """The statements that ran, and the state of an object that none of them uses."""
        outcome = self._library.outcome(example)
        if not isinstance(outcome, Outcome) or outcome.problem:
            return [], "failed"
        return statements_that_ran(example, outcome), "skipped"

    def _own_state(self, example: Example, names: Iterable[str]) -> ExampleState:
        """An example whose imports run, and whose call is skipped, has proved nothing."""
        ran, otherwise = self._run(example)
        is_whole = len(ran) == len(example.tests)
        if is_whole and not all(map(_is_import, ran)):
            return "passed"
        return "passed" if _uses(ran, names) else otherwise

    def _session(self, session: Session) -> _Credits:
        example, is_page = session.example, session.example.written_in == "page"
        ran, otherwise = self._run(example)
        own = None if is_page else self._api.owner_of(session.target)
        if own and len(session.docstrings) == 1:
            yield own, self._own_state(example, (session.target, *own.names))
            return
        # Several docstrings ran as one, so each counts by its own statements.
        for text in session.docstrings:
            lines = {line.strip().removeprefix(">>>").strip() for line in text.split("\n")}
            written = [s for s in example.tests if s.source.split("\n")[0].strip() in lines]
            for own, path in self._holders.get(text, ()) if written else ():
                names = (path, *own.names)
                if _uses([s for s in written if s in ran], names):
                    yield own, "passed"
                elif _uses(written, names):
                    yield own, otherwise
        if is_page:
            yield from self._used_in_page(session, set(ran), otherwise)

    def _used_in_page(
        self, session: Session, ran: set[Statement], otherwise: ExampleState
    ) -> _Credits:
        """A page's own code has no owner, so it counts for each object that it uses."""
        imports = list(imports_of(syntax_tree(self._engine.settings.setup)))
        for statement in session.example.statements:
            tree = syntax_tree(statement.source)
            if statement.role == "test" and not session.places[statement.line].origin:
                for own in filter(None, map(self._api.owner_of, used_paths(tree, imports))):
                    yield own, "passed" if statement in ran else otherwise
            imports += imports_of(tree)


def _is_import(statement: Statement) -> bool:
    body = syntax_tree(statement.source).body
    return bool(body) and all(isinstance(node, ast.Import | ast.ImportFrom) for node in body)


def _uses(statements: Sequence[Statement], names: Iterable[str]) -> bool:
    trees = [syntax_tree(statement.source) for statement in statements]
    imports = [pair for tree in trees for pair in imports_of(tree)]
    paths = {path for tree in trees for path in used_paths(tree, imports)}
    return any(ends_alike(path, name) for name in names for path in paths)
