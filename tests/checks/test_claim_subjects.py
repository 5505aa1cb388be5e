"""Which object a claim is about, and where on its line a finding stands."""

from pathlib import Path

import pytest
from support import Site

LIBRARY = """
    def scale(x, factor=2): pass
    def wrap(function): pass
    def mix(a, *, b, c=1): pass
    class Jar(Exception):
        def __init__(self, size): pass
        def seal(self, tight=True): pass
"""
CLASS = ".. py:class:: lib.Jar(size)\n\n"
MIX = ".. py:function:: lib.mix\n\n"
WRONG = ".. py:function:: lib.wrap(g)"
PAGES = {
    "autoexception": (".. module:: lib\n\n.. autoexception:: Jar\n\n   .. method:: seal(tight=True)\n\n   .. method:: scale(x)", ["scale(x)"]),
    "autofunction": (".. autofunction:: lib.wrap(g)\n\n.. autofunction:: lib.scale", ["lib.wrap(g)"]),
    "autodecorator": (f"{CLASS}.. autodecorator:: lib.wrap\n\n   :param function: It.\n   :param size: Not its own.", ["size"]),
    "field_after_method": (f"{CLASS}   .. method:: seal(tight=True)\n\n      Close it.\n\n   :param size: Its size.\n   :param tight: Not the class's.", ["tight"]),
    "field_after_bare_method": (f"{CLASS}   .. method:: seal(tight=True)\n\n   :param size: Its size.", []),
    "bullets_after_method": (f"{CLASS}   .. method:: seal(tight=True)\n\n      Close it.\n\n   Args:\n\n   - size: Its size.", []),
    "other_language": (f"{CLASS}.. js:function:: open(url)\n\n   :param url: Where.", []),
    "list_table": (f".. list-table::\n\n   * - {WRONG}", ["lib.wrap(g)"]),
    "grid_table": (f"+-{'-' * len(WRONG)}-+\n| {WRONG} |\n+-{'-' * len(WRONG)}-+", ["lib.wrap(g)"]),
    "note_in_a_list": (f"{CLASS}Args:\n\n.. note::\n\n   {WRONG}\n\n- width: Its size.", ["lib.wrap(g)", "width"]),
    "other_parameters": (f"{MIX}**Parameters**\n\n- a: One.\n\n**Other Parameters**\n\n- b: Two.\n- d: Not its own.", ["d"]),
    "other_parameters_omit": (f"{MIX}**Parameters**\n\n- a: One.\n\n**Other Parameters**\n\n- c: Three.", ["**Parameters**"]),
    "keywords_first": (f"{MIX}Keyword-only args:\n\n- b: Two.\n\nArgs:\n\n- a: One.", []),
    "other_parameters_in_prose": (f"{MIX}Args:\n\n- a: One.\n\nOther Parameters:\n\nb : int\n    Two.", []),
    "other_parameters_beside": ("lib.mix\n=======\n\nArgs\n====\n\n- a: One.\n\nReturns\n=======\n\nOther Parameters\n================\n\n- b: Two.\n- d: Not its own.", ["d"]),
    "other_parameters_within": ("lib.mix\n=======\n\nArgs\n----\n\n- a: One.\n\nOther Parameters\n~~~~~~~~~~~~~~~~\n\n- b: Two.", []),
    "fields_apart": (f"{MIX}   :param a: One.\n\n   Less often:\n\n   :keyword b: Two.", []),
    "fields_and_bullets": (f"{MIX}   :param a: One.\n\n   .. rubric:: Other Parameters\n\n   - b: Two.", []),
    "list_of_another_object": (f"{MIX}Args:\n\n- a: One.\n\n{MIX}Other Parameters:\n\n- b: Two.", ["Args:"]),
    "column": (f"{CLASS}.. csv-table::\n\n   Other, Ours\n   width, width", ["width"]),
}  # fmt: skip


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("subjects"))
    site.library(LIBRARY)
    site.settings("claims = true\npackages = ['lib']\nparameter-columns.Ours = 'lib'")
    for name, (text, _) in PAGES.items():
        site.write(f"docs/{name}.rst", text)
    return site.check().findings


@pytest.mark.parametrize("name", PAGES)
def test_what_is_marked(findings, name):
    text, marked = PAGES[name]
    own = [finding for finding in findings if Path(finding.path).name == f"{name}.rst"]
    assert [text.split("\n")[f.line - 1][f.column - 1 : f.end_column - 1] for f in own] == marked


def test_a_name_is_marked_in_its_own_cell(findings):
    (finding,) = (finding for finding in findings if finding.rule == "parameter-table")
    assert finding.column == len("   width, w")
