"""Plant one fault of each kind in a project, and say where each must be reported."""

import ast
import re
from pathlib import Path

NEW_EXAMPLE = {".md": "\n\n```{}\n{}\n```\n", ".rst": "\n\n.. code-block:: {}\n\n   {}\n"}
OUTPUT = re.compile(r"(?m)^ *>>> [^#\n]*\n *(?=[^\s.>`T])|^ *#> ")


def plant_all(root, report, package):
    """For each kind, the file and the words that one of its findings must hold."""
    blocks = [b for b in report["blocks"] if b["path"].endswith((".md", ".rst"))]
    passed = [block for block in blocks if block["status"] == "passed" and not block["reason"]]
    in_docs = next(Path(b["path"]) for b in blocks if b["path"].startswith("doc"))
    new_page = root / in_docs.with_stem("planted")
    file, module, path, function, parameter = _function_with_a_default(root, package)
    planted = {
        "output": (_wrong_output(root, passed, new_page), "example-mismatch"),
        "import": (_wrong_import(root, passed, new_page, package), "_gone"),
        "keyword": (new_page, "no_such_keyword"),
        "default": (file, "not 12345"),
    }
    call = f"def later(): {path}(no_such_keyword=1)"
    _append(new_page, "python", f"import {module}\n{call}")
    lines, docstring = file.read_text("utf-8").split("\n"), function.body[0]
    margin = " " * docstring.col_offset
    wrong = f"\n\n{margin}:param {parameter}: Defaults to 12345.\n{margin}"
    last = lines[docstring.end_lineno - 1]
    lines[docstring.end_lineno - 1] = last[:-3] + wrong + last[-3:]
    file.write_text("\n".join(lines), "utf-8")
    return planted


def _append(page, language, code):
    code = code.replace("\n", "\n   ") if page.suffix == ".rst" else code
    with page.open("a", encoding="utf-8") as file:
        file.write(NEW_EXAMPLE[page.suffix].format(language, code))


def _spoil(root, blocks, pattern, text):
    """Put the text after the first match in one of the blocks. No line moves."""
    for block in blocks:
        page = root / block["path"]
        lines = page.read_text("utf-8").splitlines(keepends=True)
        own = "".join(lines[block["line"] - 1 : block["end_line"]])
        if match := pattern.search(own):
            lines[block["line"] - 1 : block["end_line"]] = [
                own[: match.end()],
                text,
                own[match.end() :],
            ]
            page.write_text("".join(lines), "utf-8")
            return page
    return None


def _wrong_output(root, blocks, new_page):
    """A project that shows no output is given some."""
    if page := _spoil(root, blocks, OUTPUT, "wrong "):
        return page
    _append(new_page, "pycon", ">>> 1 + 1\n3")
    return new_page


def _wrong_import(root, blocks, new_page, package):
    if page := _spoil(root, blocks[::-1], re.compile(rf"from {package}[\w.]* import \w+"), "_gone"):
        return page
    _append(new_page, "python", f"from {package} import name_gone")
    return new_page


def _function_with_a_default(root, package):
    """The first public function or method whose docstring does not describe that parameter."""
    top = root / "src" if (root / "src").is_dir() else root
    for file in [*top.glob(f"{package}.py"), *sorted(top.glob(f"{package}/**/*.py"))]:
        parts = [part for part in file.relative_to(top).with_suffix("").parts if part != "__init__"]
        if not {"tests", "extern", "conftest"}.isdisjoint(parts):
            continue
        for path, node in _functions(ast.parse(file.read_bytes()), ".".join(parts)):
            given, text = node.args, ast.get_docstring(node) or ""
            names = [*given.args[len(given.args) - len(given.defaults) :], *given.kwonlyargs]
            for name, default in zip(names, [*given.defaults, *given.kw_defaults], strict=True):
                # For these two, a docstring may well say what the function uses in their place.
                is_plain = isinstance(default, ast.Constant) and default.value not in (None, "")
                is_described = re.search(rf"(?m)^\s*(:param [^:]*\b)?{name.arg}\b ?[:(]", text)
                if text and is_plain and not (given.kwarg or is_described):
                    return file, ".".join(parts), path, node, name.arg
    (main,) = (*top.glob(f"{package}.py"), *top.glob(f"{package}/__init__.py"))
    with main.open("a", encoding="utf-8") as file:  # it has none yet
        file.write('\n\ndef planted(size=2):\n    """Summary."""\n')
    return _function_with_a_default(root, package)


def _functions(holder, path):
    for node in holder.body:
        if isinstance(node, ast.ClassDef) and node.name[0] != "_":
            yield from _functions(node, f"{path}.{node.name}")
        elif isinstance(node, ast.FunctionDef) and node.name[0] != "_" and not node.decorator_list:
            yield f"{path}.{node.name}", node
