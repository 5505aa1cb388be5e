import pytest
from support import dedent

from sphinx_copyfrom.examples.display import show
from sphinx_copyfrom.sources.docstrings import find_blocks, pick


def shown(docstring, name="", **options):
    return [show(block, **options).code for block in pick(find_blocks(dedent(docstring)), name)]


@pytest.mark.parametrize(
    "opening",
    [
        ".. code-block:: python",
        "..  code-block:: Python",
        ".. code:: py",
        ".. sourcecode:: python3",
        ".. code-block:: pycon",
        ".. code-block::",
        ".. doctest::",
        ".. doctest:: group",
    ],
)
def test_directives(opening):
    assert shown(f"Text.\n\n{opening}\n   :name: a\n\n   x = 1\n\nMore.", "a") == ["x = 1"]


@pytest.mark.parametrize(
    "fenced",
    [
        "```python\nx = 1\n```",
        "```\nx = 1\n```",
        "~~~py\nx = 1\n~~~",
        "```{code-block} python\n:name: a\n\nx = 1\n```",
        "````{note}\n```python\nx = 1\n```\n````",
        "Title\n~~~~~\n\n```python\nx = 1\n```\n\nOther\n~~~~~",
    ],
)
def test_fences(fenced):
    assert shown(f"Text.\n\n{fenced}\n\nMore.") == ["x = 1"]


CHOICE = """
    Summary.

    .. code-block:: text
       :name: picture

       >>> not python

    .. code-block:: python

       first = 1

    Examples:
        .. code-block:: python
            :name: Two

            second = 2

        .. code-block:: python
            :name: 1

            third = 3
"""


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("", ["second = 2"]),
        ("Two", ["second = 2"]),
        ("two", ["second = 2"]),
        ("2", ["second = 2"]),
        ("1", ["third = 3"]),
        ("picture", [">>> not python"]),
        ("0", []),
        ("4", []),
        ("²", []),
    ],
)
def test_picking(name, code):
    assert shown(CHOICE, name) == code


def test_without_an_examples_section_the_first_block_is_picked():
    assert shown(CHOICE.replace("Examples:", "Notes:")) == ["first = 1"]


def test_bare_paragraphs_form_one_block():
    docstring = """
        Examples
        --------
        >>> x = 1

        Then, in a list:

        - an item

          >>> x
          1

        Returns
        -------
        int
    """
    assert shown(docstring) == [">>> x = 1\n\n>>> x\n1"]


def test_a_section_directly_below_output_ends_the_block():
    assert shown("Example:\n    >>> 1\n    1\nReturns:\n    int") == [">>> 1\n1"]


def test_no_blank_line_after_the_name_and_ragged_output():
    docstring = """
        Examples:
            .. code-block:: python
                :name: a
                >>> print(1)
              1
                >>> print(2)
            2

                >>> 3
                3
    """
    assert shown(docstring, "a") == [">>> print(1)\n1\n>>> print(2)\n2\n\n>>> 3\n3"]


def test_prompts_that_are_not_indented_under_their_directive():
    assert shown("A.\n\n.. code-block:: python\n   :name: a\n\n>>> 1\n1\n\nText.", "a") == [
        ">>> 1\n1"
    ]


def test_continuation_after_a_blank_line_is_shown():
    code = ">>> def f():\n...     a = 1\n\n...     return a"
    assert shown(f"Text.\n\n{code}\n\nMore.") == [code]


def test_tool_comments_and_their_prompts_are_hidden():
    docstring = """
        >>> # doctest: +REQUIRES(env:GPU)
        >>> x = f()  # type: ignore[arg-type]
        >>> y = 1  # why  # xdoctest: +SKIP("see #3")
        >>> print("# doctest: +SKIP")

        >>> # doctest: -SKIP

        >>> for a in b:
        ...     pass
        ...
    """
    assert shown(docstring) == [
        '>>> x = f()\n>>> y = 1  # why\n>>> print("# doctest: +SKIP")\n\n'
        ">>> for a in b:\n...     pass\n..."
    ]


def test_script_form():
    docstring = ">>> for n in (1, 2):\n...     print(n)\n1\n<BLANKLINE>\n2\n>>> # done"
    assert shown(docstring, script=True) == ["for n in (1, 2):\n    print(n)\n# 1\n#\n# 2\n# done"]


def test_prompts_inside_a_string_do_not_make_a_session():
    (block,) = find_blocks("```python\ntext = '''\n>>> 1\n'''\n```")
    assert show(block).language == "python"
