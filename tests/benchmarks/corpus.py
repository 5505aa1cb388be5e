"""The Paddle corpus, as its `prepare` script lays it out."""

import shutil
import socket
import textwrap
from pathlib import Path

from sphinx_copyfrom.checks.examples import example_of
from sphinx_copyfrom.checks.references import ResolvedReference, resolve_all
from sphinx_copyfrom.engine.configuration import project_settings
from sphinx_copyfrom.engine.engine import Engine
from sphinx_copyfrom.projects.discovery import find_projects
from sphinx_copyfrom.projects.settings_files import Layer
from sphinx_copyfrom.worker.execution.conditions import is_met

from . import editor, live
from . import peers as others
from .timing import check, module, row, table, timed

KRON = "return _C_ops.kron(x, y)"


def measure(work, scratch, peers, claims):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    docs, python = work / "api", work / "venv/bin/python"
    settings = docs / "copyfrom.toml"
    settings.write_text(f"claims = {str(claims).lower()}\n{settings.read_text()}")
    table(f"The Paddle corpus, claims {'on' if claims else 'off'}")
    cold, references = check(docs)
    warm, again = check(docs)
    examples = distinct_examples(docs, references)
    scripts = [script for _, script, _ in examples]
    fresh = others.fresh_interpreters(python, scripts, scratch, {})
    ran = [script for _, script, verdict in examples if verdict != "skipped"]
    bare = others.bare_forks(python, "paddle", ran, scratch, {})
    ratios = f"{fresh / cold.seconds:.1f}× faster than fresh interpreters; {cold.seconds / bare:.2f}× bare forks"
    row("`check`, cold", cold.seconds, ratios)
    uncached = check(docs, "--no-cache")[0].seconds
    row("`check --no-cache`", uncached, f"{uncached / bare:.2f}× bare forks")
    failures = sum(
        r["cached"] is False and r["verdict"] not in ("passed", "skipped") for r in again
    )
    rest = sum(r["cached"] is False for r in again) - failures
    ratio = f"{cold.seconds / warm.seconds:.1f}× faster than cold"
    row("`check`, unchanged", warm.seconds, f"{ratio}; {failures} failures and {rest} others ran")
    row("`check` of one page, unchanged", min(check(docs / live.PAGE)[0].seconds for _ in range(2)))
    measure_without_running(docs, references, scratch)
    config, library = copy_the_library(docs, python, scratch)
    measure_an_edit(docs, config, library, warm.seconds)
    if peers:
        env = {"PYTHONPATH": others.site_packages(python)}
        others.doctest_runners([[text] for text, _, _ in examples], "import paddle", scratch, env)
    live.measure(docs, python, config, library, scratch)
    editor.measure(docs, live.PAGE)


def distinct_examples(docs, references):
    """Each as written, as a script of the statements that we run, and with our verdict."""
    verdicts = {reference["target"]: reference["verdict"] for reference in references}
    (project,), _ = find_projects([docs])
    settings = project_settings(project, None, Layer({}, "", docs))
    with Engine(project, settings) as engine:
        engine.read()
        parts = [r for document in engine.documents.values() for r in document.references]
        resolutions = resolve_all(parts, engine.context).values()
        good = [one for one in resolutions if isinstance(one, ResolvedReference)]
        examples = [example_of(one, engine.context) for one in good]
    found = {}
    for resolved, example in zip(good, examples, strict=True):
        if not example.skip:
            verdict = verdicts[resolved.target]
            statements = [
                statement.source
                for statement in example.statements
                if statement.role != "earlier"
                and not statement.options.skip
                and all(map(is_met, statement.options.requires))
            ]
            # One that needs the network would spend its time on retries.
            script = "\n".join([settings.setup, *(statements if verdict != "skipped" else [])])
            found[resolved.block.text] = script, verdict
    return [(text, *rest) for text, rest in found.items()]


def pasted(docs, references, copy):
    """The same pages with the code written in them, as a site without the extension has them."""
    shutil.copytree(docs, copy)
    for reference in sorted(references, key=lambda reference: -reference["line"]):
        if reference["code"]:
            page = copy / Path(reference["path"]).resolve().relative_to(docs)
            lines = page.read_text().split("\n")
            margin = lines[reference["line"] - 1].partition("COPY")[0]
            code = textwrap.indent(reference["code"], "   ")
            block = f"\n.. code-block:: {reference['language']}\n   :force:\n\n{code}\n"
            lines[reference["line"] - 1] = textwrap.indent(block, margin)
            page.write_text("\n".join(lines))
    return copy


def measure_without_running(docs, references, scratch):
    def build(name, *flags, source=docs):
        shutil.rmtree(docs / ".copyfrom_cache", ignore_errors=True)
        run = module("sphinx", "-q", *flags, source, scratch / name)
        assert run.status in (0, 1), run.output
        return run.seconds

    (scratch / "plain").mkdir()
    (scratch / "plain/conf.py").write_text((docs / "conf.py").read_text() + "extensions = []\n")
    plain = build("plain-html", "-c", scratch / "plain")
    row("`sphinx-build` without the extension, cold", plain)
    full = build(
        "full-html", "-c", scratch / "plain", source=pasted(docs, references, scratch / "pasted")
    )
    row("The same, with the examples pasted into the pages", full)
    ours = build("our-html", "-D", "copyfrom_run=0")
    row(
        "`sphinx-build` with `run` off, cold",
        ours,
        f"{ours / plain - 1:+.0%} on the first, {ours / full - 1:+.0%} on the second",
    )
    shutil.rmtree(docs / ".copyfrom_cache")
    resolving = check(docs, "--no-run")[0].seconds
    row("`check --no-run`, cold", resolving, f"{resolving / plain:.0%} of the plain build")


def copy_the_library(docs, python, scratch):
    installed, copy = Path(others.site_packages(python), "paddle"), scratch / "library/paddle"
    shutil.copytree(installed, copy, ignore=shutil.ignore_patterns("__pycache__"))
    timed(python, "-m", "compileall", "-q", copy)
    config = docs / "on-a-copy.toml"
    config.write_text(f"path = [{str(copy.parent)!r}]\n" + (docs / "copyfrom.toml").read_text())
    return config, copy


def measure_an_edit(docs, config, copy, unchanged):
    passing = {r["target"] for r in check(docs, "--config", config)[1] if r["verdict"] == "passed"}
    source = copy / "tensor/math.py"
    assert source.read_text().count(KRON) == 1
    source.write_text(source.read_text().replace(KRON, f"{KRON} + 1"))
    run, references = check(docs, "--config", config)
    rerun = {
        r["target"]: r["verdict"] for r in references if r["target"] in passing and not r["cached"]
    }
    share = (
        f"{len(rerun)} of {len(passing):,} passing examples ran ({len(rerun) / len(passing):.1%})"
    )
    row(
        "`check` after breaking `paddle.kron`",
        run.seconds,
        f"{run.seconds / unchanged:.1f}× unchanged; {share}; it {rerun.get('paddle.kron')}",
    )
    source.write_text(source.read_text().replace(f"{KRON} + 1", KRON))
