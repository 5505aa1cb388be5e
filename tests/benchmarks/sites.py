"""What the Markdown extension adds to a build of MkDocs, when nothing has changed."""

from .generated import example, generate
from .timing import module, row, table

REFERENCES = 500
CONFIG = """\
site_name: Gen
theme: {name: material, font: false}
markdown_extensions: [pymdownx.superfences%s]
"""


def build(root, extension, block, per_page):
    """The best of three builds, after one that fills the caches."""
    docs = generate(root, REFERENCES, claims=True)
    for page in docs.glob("*.rst"):
        page.unlink()
    for first in range(0, REFERENCES, per_page):
        blocks = (f"## f{n}\n\nIt adds.\n\n{block(n)}\n\n" for n in range(first, first + per_page))
        (docs / f"p{first}.md").write_text(f"# Page {first}\n\n{''.join(blocks)}")
    (root / "mkdocs.yml").write_text(CONFIG % extension)
    runs = [module("mkdocs", "build", cwd=root) for _ in range(4)]
    assert all(run.status == 0 for run in runs), runs[0].output
    return min(run.seconds for run in runs[1:])


def measure(scratch):
    table(f"MkDocs with Material, {REFERENCES} examples")
    for per_page in (1, 10):
        root = scratch / f"site{per_page}"
        pasted = build(root / "pasted", "", lambda n: f"```pycon\n{example(n)}\n```", per_page)
        copied = build(
            root / "copied", ", copyfrom", lambda n: f"COPY-FROM: gen.m{n // 100}.f{n}", per_page
        )
        row(f"Pasted into {REFERENCES // per_page} pages", pasted)
        row("The same with references, unchanged", copied, f"{copied / pasted - 1:+.0%}")
