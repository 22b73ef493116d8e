"""Shift-tab on any public object tells a reader who lacks the report how to use it."""

import doctest
import inspect
import re
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import numpy as np
import pytest
from every_model import ESTIMATORS, easy_problem, seeded

import mlfound_utils
from mlfound_utils.runner.catalogue import select

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "book/api.rst").read_text(encoding="utf-8")
MODULES = [
    module.name
    for module in walk_packages(mlfound_utils.__path__, "mlfound_utils.")
    if not module.name.endswith("__main__")
]


def ours(value):
    return (getattr(value, "__module__", "") or "").startswith("mlfound_utils")


def listed():
    """What the reference lists: the exports of its modules, and the classes that it names."""
    for kind, name in re.findall(r"auto(module|class):: (\S+)", REFERENCE):
        home, _, last = name.rpartition(".")
        module = import_module(name if kind == "module" else home)
        for export in module.__all__ if kind == "module" else [last]:
            yield export, getattr(module, export)


def members(name, kind):
    for member, value in inspect.getmembers(kind):
        function = getattr(value, "fget", getattr(value, "func", value))
        public = re.fullmatch(r"__call__|(?!_|set_\w+_request).+", member)
        if public and inspect.isroutine(function) and ours(function):
            yield f"{name}.{member}", value if callable(value) else function


LISTED = dict(listed())
CLASSES = {name: value for name, value in LISTED.items() if inspect.isclass(value)}
PUBLIC = {name: value for name, value in LISTED.items() if callable(value)}
PUBLIC |= {name: value for kind in CLASSES.items() for name, value in members(*kind)}
each_public = pytest.mark.parametrize("name", PUBLIC)


def documentation(name):
    """A method may inherit its text. A class may not, since its parent is another thing."""
    value = PUBLIC[name]
    if "." in name:
        owner, member = name.split(".")
        value = getattr(CLASSES[owner], member)
    return (
        inspect.cleandoc(value.__doc__ or "") if name in CLASSES else inspect.getdoc(value)
    ) or ""


def describes(text, name):
    """Whether it has an entry ``name: …``, or prose that sets the name as code."""
    prose = text.split(">>>")[0]
    return re.search(rf"(?m)^ +\**{name}(, \w+)*: \S|^ +(\w+, )+{name}[,:]|``\**{name}\b", prose)


def arguments(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return [name for name in inspect.signature(value).parameters if name != "self"]


def test_the_reference_lists_every_export():
    exported = {name for name in MODULES if hasattr(import_module(name), "__all__")}
    assert exported == set(re.findall(r"automodule:: (\S+)", REFERENCE))
    assert len(PUBLIC) > 200


@each_public
def test_no_argument_is_undescribed(name):
    text = documentation(name)
    assert text
    assert [each for each in arguments(PUBLIC[name]) if not describes(text, each)] == []


@each_public
def test_no_docstring_sends_the_reader_to_the_report(name):
    cited = r"(?<![\w\]])\(\d\.\d+\)|§|(Theorem|Proposition|Definition|Algorithm|Example) \d"
    assert not re.search(cited, documentation(name).split(">>>")[0])


@each_public
def test_annotations_are_short_and_returned_types_are_in_the_reference(name):
    function = inspect.unwrap(PUBLIC[name].__init__ if name in CLASSES else PUBLIC[name])
    annotations = getattr(function, "__annotations__", {})
    assert all(len(str(annotation)) < 100 for annotation in annotations.values())
    home = vars(sys.modules[PUBLIC[name].__module__])
    words = re.findall(r"\w+", str(annotations.get("return")))
    returned = [home[word] for word in words if inspect.isclass(home.get(word))]
    assert [kind for kind in returned if ours(kind) and kind not in CLASSES.values()] == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", ESTIMATORS, ids=str)
def test_an_estimator_describes_its_fitted_attributes_and_has_an_example(model):
    fitted = seeded(model).fit(*easy_problem(model, np.random.default_rng(0)))
    text = documentation(type(model).__name__)
    attributes = {name for name in dir(fitted) if re.fullmatch(r"[^_]\w*_", name)}
    assert [each for each in attributes - {"n_features_in_"} if not describes(text, each)] == []
    assert f"{type(model).__name__}(" in text.partition(">>>")[2]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", [name for name in MODULES if ">>>" in inspect.getsource(import_module(name))]
)
def test_the_examples_run_as_a_reader_would_paste_them(name):
    failed, attempted = doctest.testmod(import_module(name), globs={})
    assert (failed, attempted > 0) == (0, True)


def test_the_map_has_every_lesson_and_every_file_and_no_other():
    text, package = mlfound_utils.__doc__, ROOT / "mlfound_utils"
    assert [
        lesson.name for lesson in select([]) if lesson.name not in [*text.split(), "index"]
    ] == []
    named = set(re.findall(r"\S*\w(?:\.py|/)(?=[\s,.;)])", text))
    assert [path for path in named if not (package / path).exists()] == []
    files = [path.relative_to(package) for path in package.rglob("[a-z]*.py")]
    unmapped = [path for path in files if not {path.as_posix(), f"{path.parts[0]}/"} & named]
    assert unmapped == []
