"""docutils' parser states, each building its transitions on first use.

docutils makes fifteen states for every list and directive, and uses one or two of them. Building
the rest takes a third of its time.
"""

from typing import Any

from docutils.parsers.rst import states

_IDLE_MACHINES: list[Any] = []  # kept apart from those of a Sphinx in the same process
_PLAIN_DOCTEST: Any = states.Body.doctest


def placed_doctest(state: Any, *arguments: Any) -> Any:
    """docutils gives a nested `>>>` block no place, so an included one would seem the page's."""
    place = state.state_machine.get_source_and_line()
    result = _PLAIN_DOCTEST(state, *arguments)
    state.parent[-1].source, state.parent[-1].line = place
    return result


def _lazy(base: Any) -> type:
    class Lazy(base):  # type: ignore[misc]
        nested_sm_cache = _IDLE_MACHINES

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.nested_sm_kwargs["state_classes"] = LAZY_STATES
            del self.transitions, self.transition_order

        def add_initial_transitions(self) -> None:
            pass

        def __getattr__(self, name: str) -> Any:
            if name not in ("transitions", "transition_order"):
                raise AttributeError(name)
            self.transitions: dict[str, Any] = {}
            self.transition_order: list[str] = []
            base.add_initial_transitions(self)
            return vars(self)[name]

    if getattr(base, "doctest", None) is _PLAIN_DOCTEST:
        Lazy.doctest = placed_doctest
    Lazy.__name__ = base.__name__  # states find each other by name
    return Lazy


LAZY_STATES: Any = tuple(map(_lazy, states.state_classes))
