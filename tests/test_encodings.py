"""No text is read or written in the locale's encoding, which on Windows is not UTF-8."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def uses_the_locale(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    options = {keyword.arg for keyword in call.keywords}
    modes = [word.value for word in call.args if isinstance(word, ast.Constant)]
    is_text = name in ("read_text", "write_text") or (
        name in ("run", "Popen") and "text" in options
    )
    is_text |= name == "open" and not ast.unparse(call).startswith(("os.", "Image.", "tarfile."))
    return is_text and "encoding" not in options and not {"rb", "wb", "xb", "r+b"} & set(modes)


@pytest.mark.parametrize("folder", ["mlfound_utils", "benchmarks", "book", "tests"])
def test_every_text_file_and_pipe_names_its_encoding(folder):
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and uses_the_locale(node)
    ]
    assert found == []
