"""On a generated library, the same docstrings run as under Sphinx, in its sessions and order."""

import random
import textwrap
from itertools import count

import sphinx
from support import files_of

OPTIONS = [
    "members", "members", "undoc-members", "private-members", "special-members",
    "special-members: __call__", "inherited-members", "exclude-members: run",
    "member-order: bysource", "member-order: groupwise", "no-index",
]  # fmt: skip
OF_MODULES = ["imported-members", "ignore-module-all", "members: zeta, Box"]
OF_CLASSES = ["class-doc-from: both", "class-doc-from: init", "members: run, size"]


class Generator:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()

    def example(self):
        return f">>> seen.append({next(self.numbers)})"

    def docstring(self):
        meta = self.random.choice(["", "", "", ":meta private:\n\n", ":meta public:\n\n"])
        text = f'"""Summary.\n\n{meta}{self.example()}\n"""\n'
        quoted = f'"""Summary.\n\n{meta}Like this:\n\n    {self.example()}\n\n"""\n'
        return self.random.choice([text, text, quoted, "pass\n"])

    def function(self, name):
        return f"def {name}(self):\n{textwrap.indent(self.docstring(), '    ')}"

    def kind(self, name):
        methods = self.random.sample(["__init__", "__new__", "__call__", "_own", "add"], 3)
        body = self.docstring() + "".join(map(self.function, ["run", *methods]))
        body += f"@property\n{self.function('size')}#: {self.example()}\nlimit = 1\n"
        return f"class {name}:\n{textwrap.indent(body, '    ')}"

    def module(self):
        exported = self.random.choice(["", "__all__ = ['zeta', 'helper', 'Box']\n"])
        parts = [self.function(name) for name in ("zeta", "alpha", "_hidden")]
        parts += [self.kind("Box(Base)"), f'SIZE = 1\n"""\n{self.example()}\n"""\n']
        self.random.shuffle(parts)
        return f"{self.docstring()}from lib._base import Base, helper\n{exported}{''.join(parts)}"

    def directive(self, module):
        head, own = self.random.choice(
            [(f"automodule:: {module}", OF_MODULES), (f"autoclass:: {module}.Box", OF_CLASSES)]
        )
        chosen = ["members", *self.random.sample(OPTIONS + own * 2, 3)]
        options = dict(option.partition(":")[::2] for option in chosen)
        lines = "".join(f"   :{name}:{value}\n" for name, value in options.items())
        content = self.random.choice(
            ["", f"   {self.example()}\n\n", f"   .. autofunction:: {module}.alpha\n\n"]
        )
        return f".. {head}\n{lines}\n{content}{self.example()}\n\n"


def test_what_autodoc_shows_is_what_runs(site, log):
    made, modules = Generator(22), [f"lib.sub.m{n}" for n in range(5)]
    site.write("src/lib/_base.py", made.function("helper") + made.kind("Base"))
    site.write("src/lib/sub/__init__.py", f'"""\n{made.example()}\n\n.. autofunction:: lib.sub.m0.zeta\n"""')  # fmt: skip
    site.write("src/lib/gpu.py", f'import driver\ndef area():\n    "{made.example()}"')
    site.write("src/more/__init__.py", made.function("first") + made.function("second"))
    for module in modules:
        site.write(f"src/{module.replace('.', '/')}.py", made.module())
        text = "".join(made.directive(made.random.choice(modules)) for _ in range(6))
        site.write(f"docs/{module}.rst", f"Title\n=====\n\n{text}")
    site.write("docs/fence.md", f"# A\n\n```{{eval-rst}}\n{made.directive(modules[0])}```\n")
    site.write("docs/mocked.rst", ".. automodule:: lib.gpu\n   :members:\n")
    rows = "   lib.sub\n   lib.sub.m1.Box\n   lib.sub.m2.helper\n"
    site.write("docs/api.rst", f".. autosummary::\n   :toctree: made\n   :recursive:\n\n{rows}")
    has_apidoc = sphinx.version_info >= (8, 2)
    site.conf(
        f"""
        import os, sys
        sys.path.insert(0, os.path.abspath("../src"))
        extensions = ["myst_parser", "sphinx.ext.autosummary", "sphinx.ext.doctest"]
        extensions += ["sphinx.ext.apidoc"] * {has_apidoc}
        apidoc_modules = [{{"path": "../src/more", "destination": "more"}}]
        autodoc_mock_imports = ["driver"]
        doctest_global_setup = "seen = []"
        doctest_global_cleanup = {f"with open({str(log)!r}, 'a') as log: print(seen, file=log)"!r}
        """
    )
    before, checked = files_of(site.root), site.check(like="sphinx-doctest")
    assert (checked.findings, checked.report.warnings, files_of(site.root)) == ((), (), before)
    ours = sorted(log.read_text().splitlines())
    log.unlink()
    assert site.build("doctest").returncode == 0
    assert ours == sorted(log.read_text().splitlines())
    assert len(ours) > 12
