"""What a Windows shell leaves to us."""

from sphinx_copyfrom.cli.windows_arguments import expand_arguments


def test_paths_are_expanded_and_patterns_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.rst").touch()
    typed = ["*.rst", "--unwatch", "*.rst", "--select", "*", "*.md"]
    assert list(expand_arguments(typed)) == ["a.rst", *typed[1:]]
