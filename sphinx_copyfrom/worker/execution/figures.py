"""Draw matplotlib's figures as a build would, since some faults show only then."""

from __future__ import annotations

import sys


def draw_figures(*, close: bool) -> None:
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return
    managers = sys.modules["matplotlib._pylab_helpers"].Gcf.get_all_fig_managers()
    try:
        for figure in (manager.canvas.figure for manager in managers):
            if figure.stale:
                figure.canvas.draw()
    finally:
        if close:
            pyplot.close("all")
