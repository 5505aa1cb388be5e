"""Which statements of an example are known to have run."""

from .example import Example
from .judging import Outcome
from .statements import Statement


def statements_that_ran(example: Example, outcome: Outcome) -> list[Statement]:
    """None unless it passed. Setup code is left out."""
    if outcome.verdict != "passed":
        return []
    unmarked = [statement for statement in example.tests if not statement.options.skip]
    if outcome.statements_run >= len(unmarked):
        return unmarked
    # An outcome has only counts, so any statement with a condition may be a skipped one.
    return [s for s in unmarked if not s.skip_if and not s.options.requires]
