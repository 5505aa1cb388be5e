import os

import pytest

from sphinx_copyfrom.core.location import relative_path


@pytest.mark.skipif(os.name != "nt", reason="needs drives")
def test_a_path_on_another_drive_stays_absolute():
    assert relative_path(r"D:\lib\a.py", r"D:\docs") == "../lib/a.py"
    assert relative_path(r"C:\lib\a.py", r"D:\docs") == "C:/lib/a.py"
