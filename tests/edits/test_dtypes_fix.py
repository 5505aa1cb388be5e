from support import dedent

LIBRARY = '''
class Array:
    def __init__(self, dtype): self.dtype = dtype
    def astype(self, dtype): return Array(dtype)

def f(x, y=None):
    """Summary.

    :param x: Of float32, int8 or float64.

    >>> import lib
    >>> lib.f(lib.Array("float32"), lib.Array("int64"))
    """
    if "int" in x.dtype:
        raise TypeError("no integers")
'''
EDITS = [
    ("float32, float64 or int8.", "float32 or float64."),
    ("int8, float32, int16 or float64.", "float32 or float64."),
    ("float32, float64, or int8.", "float32 or float64."),
    (
        "``lib.float32``, ``lib.int8`` or\n      ``lib.float64``, not int16.",
        "``lib.float32`` or\n      ``lib.float64``, not int16.",
    ),
    ("数据类型为 float32、float64、int8 或 int16。", "数据类型为 float32 或 float64。"),
    ("int8 or float32.", "float32."),
    ("Only int8.", None),
    ("Either int8 or float32.", None),
    ("float32 or int8/16.", None),
    ("float32, double, int8.", None),
    ("``float32, int8``.", None),
    ("float32 or int8. Small ones fit int8.", None),
]


def prepare(site, *texts):
    site.library(LIBRARY)
    site.settings("packages = ['lib']\ndtypes = true\nclaims = false")
    pages = {
        f"docs/{n}.rst": f".. py:function:: lib.f\n\n   :param x: {t}\n"
        for n, t in enumerate(texts)
    }
    for name, text in pages.items():
        site.write(name, text)
    return pages


def test_only_unsafe_removes_a_refused_dtype(site):
    pages = prepare(site, *(before for before, _ in EDITS))
    done = site.cli("fix", "docs")
    assert (done.returncode, "--unsafe removes it" in done.stdout + done.stderr) == (1, True)
    assert {name: site.read(name) for name in pages} == pages
    assert site.cli("fix", "--unsafe", "docs").returncode == 1
    assert [site.read(name).partition(":param x: ")[2] for name in pages] == [
        f"{after or before}\n" for before, after in EDITS
    ]
    left = {f.path for f in site.check(usage=False).findings}
    assert len(left) == sum(after is None for _, after in EDITS)


def test_a_docstring_is_edited(site):
    prepare(site)
    site.write("docs/page.rst", ".. autofunction:: lib.f\n")
    assert site.cli("fix", "--unsafe", "docs").returncode == 0
    assert site.read("src/lib/__init__.py") == dedent(LIBRARY).replace(
        "float32, int8 or", "float32 or"
    )


def test_a_list_that_is_right_for_another_parameter_stays(site):
    prepare(site)
    text = ".. py:function:: lib.f\n\nParameters\n----------\n\nx, y : array\n   float32 or int8.\n"
    site.write("docs/page.rst", text)
    done = site.cli("fix", "--unsafe", "docs")
    assert "the list is of other parameters too" in done.stdout + done.stderr
    assert site.read("docs/page.rst") == text
