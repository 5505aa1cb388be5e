"""Answer questions about objects, from the cache or else from the worker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from ..worker.protocol import QuestionSpec, Reply, WorkerAnswer
from .answers import (
    Answer,
    Collected,
    CommandInfo,
    DocstringInfo,
    Exports,
    ImportFailure,
    MemberList,
    Missing,
    Question,
    SignatureInfo,
    Unavailable,
    UseInfo,
)
from .cache.anchors import with_paths
from .cache.results import Cache
from .pool import Pool

_QUESTIONS_PER_JOB = 200  # fewer would not repay another process
_ANSWER_TYPES: dict[str, type[Answer]] = {
    "docstring": DocstringInfo,
    "members": MemberList,
    "exports": Exports,
    "signature": SignatureInfo,
    "missing": Missing,
    "use": UseInfo,
    "collection": Collected,
    "command": CommandInfo,
}
_Modules = tuple[str, ...]


def describe(pool: Pool, cache: Cache, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Each job imports only the modules that its paths need, so no other path can change them."""
    answers: dict[Question, Answer] = {}
    waiting: dict[_Modules, list[Question]] = defaultdict(list)
    for question in sorted(questions):
        if kept := cache.from_library(question):
            answers[question] = _answer(with_paths(kept, cache.anchors.expand))
        else:
            waiting[(question.path.partition(".")[0],)].append(question)

    def ask(modules: _Modules, asked: list[Question]) -> Reply:
        specs = [QuestionSpec(kind=q.kind, path=q.path, symbols=list(q.symbols)) for q in asked]
        return pool.describe(modules, specs, with_pytest=asked[0].kind == "collection")

    while waiting:
        batches, waiting = list(_spread(waiting, pool.settings.jobs)), defaultdict(list)
        replies = pool.executor.map(lambda batch: ask(*batch), batches)
        for (modules, asked), reply in zip(batches, replies, strict=True):
            if failure := import_failure(reply, modules[0]):
                answers.update(dict.fromkeys(asked, failure))
                continue
            given = [event["answer"] for event in reply["events"] if event["event"] == "described"]
            needs = cache.needs_of(reply, by_function=False)
            if len(modules) == 1:
                cache.keep_from_library(("described", modules[0]), True, needs)
            for question, answer in zip(asked, given, strict=False):
                if answer["status"] == "error":
                    answers[question] = ImportFailure(question.path, answer["error"])
                elif answer["status"] != "needs":
                    answers[question] = _answer(answer)
                    portable = with_paths(answer, cache.anchors.shorten)
                    cache.keep_from_library(question, portable, needs)
                elif answer["module"] in modules:  # it removes itself from sys.modules
                    answers[question] = Missing(answer["module"].count("."))
                else:
                    waiting[(*modules, answer["module"])].append(question)
            if len(given) < len(asked):  # the first unanswered question ended the process
                culprit, *rest = asked[len(given) :]
                answers[culprit] = ImportFailure(culprit.path, ending=reply["ending"])
                if rest:
                    waiting[modules] += rest
    return answers


def was_described(cache: Cache, package: str) -> bool:
    """Whether the cache has answers about the package as it is now."""
    return bool(cache.from_library(("described", package)))


def _spread(
    waiting: Mapping[_Modules, list[Question]], jobs: int
) -> Iterator[tuple[_Modules, list[Question]]]:
    for modules, questions in waiting.items():
        shares = max(min(jobs, len(questions) // _QUESTIONS_PER_JOB), 1)
        # Neighbours tend to share a source file, which each job would otherwise parse for itself.
        ordered = sorted(questions, key=lambda question: question.path)
        size = -(-len(ordered) // shares)
        yield from ((modules, ordered[at : at + size]) for at in range(0, len(ordered), size))


def _answer(answer: WorkerAnswer) -> Answer:
    return msgspec.convert(answer, _ANSWER_TYPES[answer["status"]])


def import_failure(reply: Reply, package: str) -> Unavailable | None:
    """Why a job did not get as far as its work."""
    module = package
    for event in reply["events"]:
        if event["event"] == "ready":
            return None
        if event["event"] == "importing":
            module = event["module"]
        if event["event"] == "import-failed":
            if event["absent"] and module == package:
                return Missing(0, event["similar"])
            return ImportFailure(module, event["error"])
    return ImportFailure(module, ending=reply["ending"])
