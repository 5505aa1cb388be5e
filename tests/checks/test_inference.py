"""Whose name is it? A line that ends in `!` must get a finding, and no other line may."""

import pytest
from support import Site, assert_marked_lines, dedent, fences

LIBRARY = '''
    from __future__ import annotations
    import contextlib, functools
    from collections.abc import AsyncIterator, Callable, Iterator
    from typing import TYPE_CHECKING, Optional, TypeVar
    if TYPE_CHECKING:
        from typing import ParamSpec, Self
        from .late import Timer
        P = ParamSpec("P")
    T = TypeVar("T")

    class Tray:
        def weigh(self, unit="g"): pass
    class Door:
        def open(self): pass
    class GlassDoor(Door):
        def wipe(self): pass
        def open(self, slowly=False): pass

    class Oven:
        """Use :meth:`bake`, and see :class:`Tray`."""
        lower: Tray
        def __init__(self, heat=200):
            self.upper: Optional[Tray] = None
        def __enter__(self): return self
        def __exit__(self, *error): pass
        async def __aenter__(self: T) -> T: return self
        def bake(self, minutes=5) -> Tray: pass
        async def bake_later(self) -> "Tray | None": pass
        def copy(self) -> Self: pass
        def either(self) -> Tray | Door: pass
        def __getitem__(self, key) -> Door | GlassDoor: pass
        def timer(self) -> Timer: pass
        def trays(self) -> Iterator[Tray]: yield
        def grill(self, **options): return self.bake(**options)
        @property
        def door(self) -> Door: pass
        @functools.cached_property
        def spare(self) -> Tray: pass
        @classmethod
        def hot(cls): return cls(300)
        @contextlib.contextmanager
        def loaded(self) -> Iterator[Tray]: yield
        @contextlib.asynccontextmanager
        async def loaded_later(self) -> AsyncIterator[Tray]: yield

    class Fan(Oven):
        def __init__(self, speed=1, **kwargs):
            self.quiet = kwargs.pop("quiet", False)
            super().__init__(**kwargs)
    class Turbo(Fan):
        def __init__(self, *args, **kwargs): Fan.__init__(self, *args, **kwargs)
    class Kept(Oven):
        def __init__(self, **kwargs):
            self.options = kwargs
            super().__init__(**kwargs)
    def make(**kwargs): return Fan(**kwargs)
    def preheat() -> Oven: pass
    def ring(**kwargs): return ring(**kwargs)
    def later(function: Callable[P, None], *args: P.args, **kwargs: P.kwargs): pass

    def boxed(function):
        @functools.wraps(function)
        def wrapper(*args): return [function(*args)]
        return wrapper
    @boxed
    def wrapped() -> Tray: pass

    class Rack:
        def label(self, slot, key): setattr(self.trays[slot], key, 1)
        def load(self):
            own = self.__dict__
            own["weight"] = 1
            for name in ("left", "right"): setattr(self, name, 0)
            for name in self.sides: setattr(self, f"has_{name}", 0)
            return dict(self.__dict__)
    class Bag:
        def fill(self, **items): self.__dict__.update(items)
    class Plugin:
        def __init_subclass__(cls): cls.registry = []
'''
MODULES = {
    "late.py": "class Timer:\n    def start(self): pass\n",
    "extra.py": "import not_installed\nclass SteamOven:\n    def __init__(self, water=1): pass\n",
    "shelves.py": "class WireShelf:\n    def slide(self): pass\n",
    "prose.py": '''
        class Lamp:
            """Use :meth:`switch`, ``lib.preheat`` and :attr:`weigh`.

            Then :meth:`dim_slowly`. !
            Or ``lib.Oven(degrees=3)`` !
            and lib.cool. !

            .. versionchanged:: 2.0
                It no longer has :meth:`blink_twice`.
            """
            def switch(self): pass
            def _wire(self):
                """Not ``lib.documented``."""
    ''',
}
CODE = {
    "results": """
        import lib
        lib.preheat().bake().weigh()
        lib.preheat().roast()  # !
        lib.preheat().bake().weigh(units="kg")  # !
        lib.Oven.hot().copy().roast()  # !
        lib.make().roast()  # !
        lib.Oven().timer().start()
        lib.Oven().timer().stop()  # !
        lib.Oven().either().anything()
        lib.Oven().trays().anything()
        lib.wrapped().append(1)
    """,
    "attributes": """
        import lib
        oven = lib.Oven()
        oven.door.open()
        oven.door.slam()  # !
        oven.spare.measure()  # !
        oven.lower.measure()  # !
        oven.upper.measure()  # !
        oven.door.wipe()
        oven.door.open(slowly=True)
        lib.Door().wipe()  # !
        oven["front"].wipe()
        oven["front"].wipe(hard=True)  # !
        oven["front"].slam()  # !
    """,
    "with": """
        import lib
        with lib.Oven() as oven, oven.loaded() as tray:
            oven.roast()  # !
            tray.measure()  # !
            tray.weigh()
        async def main():
            async with lib.Oven() as other, other.loaded_later() as more:
                other.roast()  # !
                more.measure()  # !
                (await other.bake_later()).measure()  # !
                other.bake_later().close()
    """,
    "parameters": """
        import lib
        from typing import Optional
        def one(oven: lib.Oven, tray: "lib.Tray", door: Optional[lib.Door], trays: list[lib.Tray]):
            oven.roast()  # !
            tray.measure()  # !
            door.wipe()
            trays.append(1)
        ---
        def two(oven, thing):
            oven.roast_slowly()  # !
            oven.weigh()
            thing.roast_slowly()
    """,
    "subclasses": """
        import lib
        class Small(lib.Oven):
            shelves = 1
            def warm(self):
                self.cosy = True
                self.roast()  # !
                super().bake(hours=1)  # !
                self.bake(minutes=self.shelves), self.cosy, self.in_a_later_block()
        Small().warm()
        Small(degrees=1)  # !
        Small().roast()  # !
        ---
        class Small(lib.Oven):
            def in_a_later_block(self): pass
        class Mixed(Small, Other): pass
        Mixed().roast()
        class Sketch(lib.Oven):
            ...
        Sketch().roast()
        class Own(lib.Plugin): pass
        Own.registry
    """,
    "constructors": """
        import lib
        class Own(lib.Oven):
            def __init__(self, degrees):
                super().__init__(degrees=degrees)  # !
                self.tray = lib.Tray()
            def use(self):
                self.tray.measure_twice()  # !
        Own(degrees=1)
        lib.later(Own, degrees=1)
    """,
    "keywords": """
        import lib
        lib.Fan(speed=2, heat=1, quiet=True)
        lib.Fan(degrees=3)  # !
        lib.Turbo(speed=2, heat=1)
        lib.Turbo(degrees=3)  # !
        lib.make(degrees=3)  # !
        lib.Oven().grill(minutes=1)
        lib.Oven().grill(hours=1)  # !
        lib.Kept(degrees=3)
        lib.ring(anything=1)
        lib.later(lib.Oven, heat=1)
        lib.later(lib.Oven, degrees=1)  # !
    """,
    "setattr": """
        import lib
        rack = lib.Rack()
        rack.weight, rack.left, rack.has_wheels
        rack.roast()  # !
        lib.Bag().anything
    """,
    "exports": """
        Oven(degrees=3)  # !
        Oven().roast()  # !
        make(degrees=1)
        WireShelf().slide()
        WireShelf(depth_in_cm=1)  # !
        ---
        from elsewhere import Tray
        Tray(anything=1)
    """,
    "imports": """
        from lib import Stove  # !
        Stove()  # !
        isinstance(1, Stove)  # !
        try:
            from lib import Range
        except ImportError:
            pass
        Range()
        from lib.extra import SteamOven
        from lib.extra import SteamRoom  # !
    """,
}
PAGES = {f"{name}.md": fences(code) for name, code in CODE.items()}
PAGES["inline.md"] = dedent("""
    Use `lib.Oven(heat=3)`, `lib.Oven()`, `lib.Tray().weigh(...)` or `Oven.bake`.
    Not `lib.Oven(degrees=3)`, <!-- ! -->
    `Oven(degrees=3)` <!-- ! -->
    or `oven.roast_slowly()`. <!-- ! -->
    The file `oven.py` and the event `oven.ready_now` are no names.

    Before 2.0, you wrote `lib.Oven(degrees=3)`.

    ```python
    oven = lib.Oven()
    ```

    <!-- copyfrom: ignore[unknown-name] a plugin adds it -->
    ```python
    from lib import Stove
    ```

    ```python
    Stove()
    ```
""")
PAGES["roles.rst"] = dedent("""
    .. currentmodule:: lib

    See :class:`Oven`, :class:`WireShelf`, :class:`dict`, :class:`Decimal` and :func:`os.path.join`.
    Also :meth:`baking <Oven.bake>`, :class:`~shelves.WireShelf` and :class:`!Unlinked`.
    Not :class:`PizzaStone`, !
    :meth:`roasting <Oven.roast>`, !
    `roasting <lib.Oven.roast>`, !
    :class:`~shelves.GlassShelf` !
    or :class:`.PizzaStone`. !

    .. autosummary::

       Oven
       Oven.roast !

    .. autoclass:: lib.extra.SteamOven(water=1)
    .. class:: lib.extra.SteamOven(litres_of_water=1)

    .. version-removed:: 2.0

       ``lib.cool`` is gone.
""").replace("(litres_of_water=1)", "(litres_of_water=1) !")


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("inference"))
    site.library(LIBRARY)
    site.settings("packages = ['lib']\nseverity.bad-signature = 'off'")
    for name, text in MODULES.items():
        site.write(f"src/lib/{name}", text)
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    return site.check().findings


@pytest.mark.parametrize("name", PAGES)
def test_only_the_marked_lines_have_findings(findings, name):
    assert_marked_lines(findings, name, PAGES[name])


def test_the_prose_of_docstrings(findings):
    assert_marked_lines(findings, "prose.py", dedent(MODULES["prose.py"]))
    assert_marked_lines(findings, "__init__.py", dedent(LIBRARY))


def test_a_finding_names_the_class_that_was_inferred(findings):
    assert {finding.message for finding in findings} >= {
        "an instance of lib.Tray has no attribute 'measure'",
        "lib.Tray.weigh() has no parameter 'units'",
        "an instance of lib.late.Timer has no attribute 'stop'",
        "lib.Oven() has no parameter 'degrees'",
    }


def test_an_alias_of_annotated_or_of_a_union_is_no_class(site):
    site.settings('packages = ["lib"]')
    site.library("""
        from typing import Annotated, TypeVar
        class Box:
            def open(self): ...
        Injected, Maybe = Annotated[TypeVar("T"), "x"], Box | None
        """)
    code = "import lib\ndef f(a: lib.Injected[lib.Box], b: lib.Maybe):\n    a.open(), b.open()"
    site.write("docs/a.md", f"```python\n{code}\n```")
    assert not site.check().findings
