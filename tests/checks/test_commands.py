"""The project's own commands and extras in shell blocks."""

import argparse
import contextlib
import io
import random

import click
import pytest
from support import Site, assert_marked_lines, dedent, fences

from sphinx_copyfrom.checks.commands.arguments import argument_faults
from sphinx_copyfrom.checks.usage.uses import Word
from sphinx_copyfrom.worker.inspection import commands

PYPROJECT = """
    [project]
    name = "My_Kettle"
    optional-dependencies = { plots = [], fast_io = [] }
    [project.scripts]
    kettle = "lib.plain:main"
    clicked = "lib.clicked:main"
    typed = "lib.typed:app"
    by-hand = "lib.by_hand:main"
    eager = "lib.eager:main"
"""
MODULES = {
    "plain.py": """
        import argparse, os
        def work(): open(os.environ["WORK_LOG"], "w")
        def common():
            parser = argparse.ArgumentParser(add_help=False)
            parser.add_argument("-v", "--verbose", action="store_true")
            return parser
        def parse(argv):
            parser = argparse.ArgumentParser(parents=[common()])
            work()
            parser.add_argument("--target", "-t")
            commands = parser.add_subparsers()
            for name in ("boil", "pour"):
                command = commands.add_parser(name)
                command.add_argument(f"--{name}-time")
            return parser.parse_args(argv)
        def main(argv=None):
            try:
                work()
                parse(argv)
            finally:
                work()
    """,
    "__main__.py": "from .plain import main\nmain()\n",
    "clicked.py": """
        import click
        from .plain import work
        @click.group()
        @click.option("--loud/--quiet")
        def cli(loud): work()
        @cli.command()
        @click.option("--cups", callback=lambda *_: work())
        @click.argument("name")
        def pour(cups, name): work()
        def main():
            work()
            cli()
    """,
    "typed.py": """
        import typer
        app = typer.Typer()
        @app.command()
        def boil_up(dry_run: bool = False): pass
        @app.command()
        def pour(): pass
    """,
    "by_hand.py": "from .plain import work\ndef main(): work()\n",
    "eager.py": """
        import argparse
        from .plain import work
        def main():
            parser = argparse.ArgumentParser(description=work())
            parser.parse_args()
    """,
}
PAGES = {
    "argparse.md": fences("""
        $ kettle -v --target boil pour --pour-time=3 > out.txt 2>&1
        kettle --output-only
        $ kettle --degrees 90  # !
        $ kettle boil --pour-time 3  # !
        $ kettle steep  # !
        $ kettle --targ 1 -vt2 boil
        $ HOT=1 uv run kettle --degrees 90  # !
        $ python -m lib --degrees 90  # !
        $ kettle boil | grep --count a && kettle --nothing  # !
        $ kettle --target "a --b" \\
        >     --nothing  # !
        $ kettle [OPTIONS] COMMAND
        $ kettle <command> --anything
        $ other kettle --anything  # kettle --anything
        $ kettle --refused
        kettle: error: unrecognized arguments: --refused
    """, "console"),
    "frameworks.md": fences("""
        clicked --quiet pour --cups 2 tea --help
        clicked pour --cup 2 tea  # !
        clicked boil  # !
        typed boil-up --no-dry-run
        typed boil_up  # !
        typed pour --dry-run  # !
        by-hand --anything
        eager --anything
    """, "sh"),
    "extras.md": fences("""
        pip install "my-kettle[plots,Fast-IO]" other[anything]
        pip install 'my-kettle[plots,charts]'  # !
        python -m pip install -e .[charts]  # !
        uv add my_kettle[charts]>=2  # !
        pip install "my-kettle[charts]==0.1" my-kettle[EXTRA]
    """, "bash")
    + "Run `pip install my-kettle[charts]` <!-- ! -->\nor `kettle --degrees 1`. <!-- ! -->\nThe `kettle is` fine.\n",
    "plain.rst": "So::\n\n    $ kettle steep  # !\n\nIt prints::\n\n    kettle ready\n",
    "changelog.md": fences("kettle --degrees 90\n", "sh"),
}  # fmt: skip


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    site, log = Site(tmp_path_factory.mktemp("commands")), tmp_path_factory.mktemp("out") / "log"
    site.write("pyproject.toml", PYPROJECT)
    site.settings(f"packages = ['lib']\nenv.WORK_LOG = '{log}'")
    for name, text in MODULES.items():
        site.write(f"src/lib/{name}", text)
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    return site.check().report, log


@pytest.mark.parametrize("name", PAGES)
def test_only_the_marked_lines_have_findings(checked, name):
    assert_marked_lines(checked[0].findings, name, PAGES[name])


def test_no_command_does_its_work_and_those_that_would_are_counted(checked):
    report, log = checked
    assert not log.exists()
    assert [count.unverifiable for count in report.counts if count.noun == "command"] == [2]


def test_what_the_findings_say(checked):
    assert {(f.rule, f.message, f.help) for f in checked[0].findings} >= {
        ("unknown-option", "kettle has no subcommand 'steep'", "it has boil, pour"),
        ("unknown-option", "clicked pour has no option '--cup'", "did you mean --cups?"),
        ("unknown-option", "my-kettle has no extra 'charts'", "it has fast-io, plots"),
    }


def test_an_edit_of_the_projects_metadata_is_seen(site):
    site.settings("packages = ['lib']")
    site.write("docs/a.md", fences("pip install lib[plots]\n", "sh"))
    site.write("setup.cfg", "[metadata]\nname = lib\n[options.extras_require]\nplots = numpy\n")
    assert site.check().rules == []
    site.write(
        "setup.cfg", dedent("[metadata]\nname = lib\n[options.extras_require]\nall = numpy\n")
    )
    assert site.check().rules == ["unknown-option"]
    site.write("setup.cfg", "")  # only setup.py would tell
    assert site.check().rules == []


FLAGS = {"--verbose": 0, "-v": 0, "--value": 1, "-n": 1, "--pair": 2}
WORDS = [
    *FLAGS,
    "--val",
    "--value=1",
    "-vn3",
    "-vn",
    "--nothing",
    "-x",
    "boil",
    "pour",
    "steep",
    "1",
    "--",
]


def random_argparse(rng, parser, depth=0):
    for flag in rng.sample(sorted(FLAGS), 3):
        how = {"nargs": rng.choice([FLAGS[flag], "?", "*"])} if FLAGS[flag] else {"action": "count"}
        parser.add_argument(flag, **how)
    if depth < 2 and rng.random() < 0.7:
        subparsers = parser.add_subparsers()
        for name in ("boil", "pour"):
            random_argparse(rng, subparsers.add_parser(name), depth + 1)
    else:
        parser.add_argument("rest", nargs=rng.choice(["*", argparse.REMAINDER]))
    return parser


def random_click(rng, depth=0):
    options = [
        click.Option([flag], **{"nargs": FLAGS[flag]} if FLAGS[flag] else {"is_flag": True})
        for flag in rng.sample(sorted(FLAGS), 3)
    ]
    if depth < 2 and rng.random() < 0.7:
        inner = {name: random_click(rng, depth + 1) for name in ("boil", "pour")}
        return click.Group("kettle", inner, params=options, invoke_without_command=True)
    return click.Command("kettle", params=[*options, click.Argument(["rest"], nargs=-1)])


def refusal(parser, words):
    said = io.StringIO()
    with contextlib.suppress(SystemExit), contextlib.redirect_stderr(said):
        parser.main(words, "kettle") if isinstance(parser, click.Command) else parser.parse_args(
            words
        )
    return said.getvalue()


@pytest.mark.parametrize("framework", ["argparse", "click"])
def test_the_real_parser_refuses_all_that_we_report(framework):
    rng, unknown, found = random.Random(0), 0, 0
    for _ in range(100):
        if framework == "click":
            spec = commands._of_click(parser := random_click(rng), None, 0)
        else:
            spec = commands._of_argparse(
                parser := random_argparse(rng, argparse.ArgumentParser()), False, 0
            )
        for words in (rng.choices(WORDS, k=rng.randint(1, 4)) for _ in range(20)):
            faults = any(argument_faults("kettle", [Word(text, 0, 0) for text in words], spec))
            said = refusal(parser, words)
            assert said or not faults, words
            if "No such" in said or "unrecognized arguments: -" in said:
                unknown, found = unknown + 1, found + faults
    assert found > 0.8 * unknown > 300
