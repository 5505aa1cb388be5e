"""A failed build is explained by its root cause."""

import pytest
from sphinx.config import eval_config_file
from sphinx.errors import ConfigError, ExtensionError
from sphinx.util.tags import Tags

from sphinx_copyfrom.preview.failures import explain


@pytest.mark.parametrize(
    ("code", "first_line"),
    [
        ("1 / 0", '  File "{}", line 1, in <module>'),
        ("raise KeyError from ValueError('root')", "ValueError: root"),
        ("raise ExceptionGroup('many', [ValueError('one')])", "ValueError: one"),
        ("x = (", "There is a syntax error in your configuration file"),
    ],
)
def test_an_error_in_conf_is_shown_once(tmp_path, code, first_line):
    (conf := tmp_path / "conf.py").write_text(code, encoding="utf-8")
    with pytest.raises(ConfigError) as caught:
        eval_config_file(conf, Tags())
    assert explain(caught.value).startswith(first_line.format(conf))


def test_a_message_that_only_speaks_of_a_traceback_is_kept():
    error = ExtensionError("Handler show_Traceback failed")
    error.__cause__ = ValueError("root")
    assert explain(error) == "Handler show_Traceback failed\n\nValueError: root"
