"""What running a line has settled. Reading must not contradict it, nor report it a second time."""

import ast
from collections.abc import Iterable
from typing import TypeGuard

from ...core.location import Location
from ...examples.judging import Outcome
from ...examples.uses import parsed
from ..base import Context
from ..sessions.building import Session
from ..sessions.pieces import Place
from ..sessions.rules import DEPRECATED_USE
from ..sessions.running import outcome_of
from .uses import UNKNOWN_NAME, Fault

_MAY_NOT_RUN = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.If, ast.IfExp, ast.Match, ast.BoolOp),
    *(ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)


def is_settled_at(
    place: Location, fault: Fault, sessions: Iterable[Session], context: Context
) -> bool:
    return any(
        is_settled(session, line, fault, context)
        for session in sessions
        for line, own in enumerate(session.places)
        if not own.setting and _is_at(own, place)
    )


def _may_not_run(node: ast.AST) -> TypeGuard[ast.stmt | ast.expr]:
    """A script's docstring counts too, since its prose is read."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, _MAY_NOT_RUN)


def _is_at(own: Place, place: Location) -> bool:
    if own.holder and not place.line:  # a docstring with no source, as compiled code has
        return own.holder.path == place.path
    at = own.origin or own.location
    return (at.path, at.line) == (place.path, place.line)


def is_settled(session: Session, line: int, fault: Fault, context: Context) -> bool:
    """Whether this line of the session ran well, or else failed by this very fault."""
    statement, outcome = session.example.statement_at(line), outcome_of(session, context.library)
    if statement is None or not isinstance(outcome, Outcome):
        return False
    offset = line - statement.line
    if fault.word.text not in "".join(statement.source.split("\n")[offset : offset + 1]):
        return False
    if fault.rule is DEPRECATED_USE:
        own = range(statement.line, statement.line + statement.source.count("\n") + 1)
        return any(note.rule == fault.rule.name and note.line in own for note in outcome.notes)
    if fault.change and fault.change.commit is None:  # the old name may still work
        return False
    if statement.line in outcome.ran:
        tree = parsed(statement.source)
        if statement.cell and (not tree or statement.line in dict(outcome.excused)):
            return False  # with a magic, or an error that is allowed, nobody knows what ran
        nodes = filter(_may_not_run, ast.walk(tree)) if tree else ()
        return not any(node.lineno <= offset + 1 <= (node.end_lineno or 0) for node in nodes)
    for error in (p.error for p in outcome.problems if p.line == statement.line and p.error):
        if error["type"] == "SyntaxError":
            return fault.rule.name == "bad-code"
        frames = [frame["line"] for frame in error["frames"] if frame["block"] == 0]
        is_named = fault.word.text in error["message"]
        return is_named or (
            fault.rule is not UNKNOWN_NAME and error["type"] == "TypeError" and line in frames
        )
    return False
