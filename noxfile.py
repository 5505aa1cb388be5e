import os
import tempfile
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests", "docs", "demo"]
nox.options.reuse_venv = "yes"


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code and strict mypy on the source."""
    session.install("-e", ".[lint,test]")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("python", "docs/write_tables.py", "--check")


@nox.session
def tests(session: nox.Session) -> None:
    """Run pytest, with any arguments after --."""
    session.install("-e", ".[test]")
    session.run("pytest", "-q", "-n", "auto", "--dist", "loadfile", *session.posargs)


def build(session: nox.Session, source: str, output: str) -> None:
    session.install("-e", ".[docs]")
    session.run("sphinx-build", "-W", "--keep-going", source, output)
    session.log(f"Open {Path(output, 'index.html').resolve()}")


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual."""
    build(session, "docs", "docs/_build/html")


@nox.session
def demo(session: nox.Session) -> None:
    """Build the demo."""
    build(session, "docs/demo", "docs/_build/demo")


@nox.session
def tables(session: nox.Session) -> None:
    """Write the tables of settings and rules into the manual."""
    session.install("-e", ".")
    session.run("python", "docs/write_tables.py")


def prepare_corpus(session: nox.Session, corpus: Path) -> Path:
    work = Path(tempfile.gettempdir(), "paddle-corpus")
    session.run(corpus / "prepare", work, external=True)
    return work


@nox.session
def corpus(session: nox.Session) -> None:
    """Score the Paddle corpus, whose folder follows --."""
    if len(session.posargs) != 1:
        session.error("usage: nox -s corpus -- DIR")
    corpus = Path(session.invoked_from, session.posargs[0]).resolve()
    session.install("-e", ".")
    work = prepare_corpus(session, corpus)

    def check(name: str, *arguments: str | Path) -> Path:
        report = work / f"{name}.json"
        report.unlink(missing_ok=True)
        command = ["copyfrom", "check", *arguments, f"--format=json={report}"]
        with open(os.devnull, "w") as unread:  # the pages have real faults, so 1 is right
            how = {"success_codes": [1], "stdout": unread, "stderr": None}
            session.run(corpus / "offline", *command, external=True, **how)
        return report

    examples = check("api", work / "api")
    claims = (
        check("claims", work / "api", "--claims", "--no-run"),
        check("mapping", work / "mapping"),
    )
    for key, *reports in (("references", examples), ("verdicts", examples), ("claims", *claims)):
        session.run(corpus / "score", key, *reports, external=True)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure us and the peers, on the Paddle corpus too if its folder follows --."""
    flags = [argument for argument in session.posargs if argument.startswith("-")]
    session.install(".[bench]")
    folders = [Path(session.invoked_from, a).resolve() for a in session.posargs if a not in flags]
    session.chdir("tests")
    command = ["python", "-m", "benchmarks", *flags]
    session.run(*command)
    for corpus in folders:
        work = prepare_corpus(session, corpus)
        session.run(corpus / "offline", *command, "--corpus", work, external=True)
