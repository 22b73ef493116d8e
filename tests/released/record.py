"""Record what a release promises, for ``test_promises.py`` to hold every later one to.

Run it in the release's checkout, with a folder named for the commit:

    python tests/released/record.py tests/released/98a270b
"""

import inspect
import json
import lzma
import pickle
import re
import sys
import warnings
from functools import reduce
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import numpy as np
from sklearn.base import clone, is_classifier

import mlfound_utils
from mlfound_utils import kernels, linear, neural
from mlfound_utils.comparison import Subsampled
from mlfound_utils.gaussian import Gaussian
from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.cli import main

#: No ``__all__`` names these, but notebooks import them or get them from public calls.
UNLISTED = ["resources:DATA", "neural.network:Trace", "datasets:Split", "theory.capacity:Estimate"]
UNLISTED += ["theory.capacity:ShatteredSet"]


def find(name):
    module, path = name.split(":")
    return reduce(getattr, path.split("."), import_module(f"mlfound_utils.{module}"))


def arguments(value):
    """The signature without its annotations, as a list, or None for what takes no call."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return None
    return [
        [name, found.kind.name, None if found.default is found.empty else repr(found.default)]
        for name, found in inspect.signature(value).parameters.items()
    ]


def public_names():
    names = list(UNLISTED)
    for module in walk_packages(mlfound_utils.__path__, "mlfound_utils."):
        if not module.name.endswith("__main__"):
            exported = getattr(import_module(module.name), "__all__", [])
            names += [f"{module.name.split('.', 1)[1]}:{name}" for name in exported]
    for name in list(names):
        ours = [c for c in getattr(find(name), "__mro__", []) if "mlfound" in c.__module__]
        members = {member for owner in ours for member in vars(owner)}
        names += [
            f"{name}.{m}" for m in members if re.fullmatch(r"__call__|(?!_|set_\w+_request).+", m)
        ]
    return sorted(names)


def commands():
    return {
        name: [option for parameter in command.params for option in parameter.opts]
        for name, command in {"": main, **main.commands}.items()
    }


def make_targets():
    makefile = Path(mlfound_utils.__file__).parents[1] / "Makefile"
    return re.findall(r"(?m)^([a-z-]+):", makefile.read_text(encoding="utf-8"))


def answers(model, X):
    """What a stored object says at the inputs X, and its public attributes that are numbers."""
    calls = {
        "predict": lambda: model.predict(X),
        "predict_proba": lambda: model.predict_proba(X),
        "decision_function": lambda: model.decision_function(X),
        "staged_predict": lambda: list(model.staged_predict(X)),
        "log_density": lambda: model.log_density(X),
        "covariance": lambda: model.covariance(X),
        "mean": lambda: model.mean(X),
        "__call__": lambda: model(X),
        "partial_fit": lambda: (
            pickle.loads(pickle.dumps(model)).partial_fit(X, X[:, 0]).predict(X, True)
        ),
    }
    said = {name: call() for name, call in calls.items() if callable(getattr(model, name, None))}
    if "predict" in said and "return_std" in inspect.signature(model.predict).parameters:
        said["std"] = model.predict(X, return_std=True)[1]
    for name in dir(model):
        value = None if name.startswith("_") else getattr(model, name)
        if isinstance(value, np.ndarray | np.number | float | int):
            said[name] = value
    return said


def stored_objects():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(18, 3))
    t, labels = np.sin(X[:, 0]) + X[:, 1] + 0.1 * rng.normal(size=18), np.arange(18) % 3
    network = {"hidden_widths": (3,), "epochs": 5, "random_state": 0}
    kernel = 2.0 * kernels.RBF([1.0, 2.0, 3.0]) + kernels.Periodic() * kernels.Laplace()
    kernel += kernels.Exp(kernels.RationalQuadratic()) + kernels.Polynomial() ** 2
    kernel += kernels.Warped(kernels.Linear(), np.tanh)
    models = [
        linear.LeastSquares(),
        linear.Lasso(),
        linear.BayesianLinearRegression(),
        linear.BayesianLinearRegression(prior_precision=1, noise_precision=9),
        linear.BayesianLinearRegression(prior_precision=1, noise_precision=9, fit_intercept=False),
        linear.Perceptron(epochs=3, random_state=0),
        linear.GaussianClassifier(),
        linear.GaussianClassifier(shared_covariance=False, ridge=0.1),
        linear.LogisticRegression(),
        linear.LogisticRegression(solver="sgd", epochs=3, random_state=0),
        neural.MLPRegressor(**network),
        neural.MLPClassifier(**network),
        neural.BayesianMLPRegressor(**network),
        kernels.KernelRidge(kernels.NTK()),
        kernels.SVM(),
        kernels.SVM(kernels.Linear()),
        kernels.GaussianProcessRegressor(),
        kernels.GaussianProcessRegressor(kernel, optimize=False),
        Subsampled(kernels.KernelRidge(), 10, random_state=0),
    ]
    fits = [(model, X, labels if is_classifier(model) else t) for model in models]
    for intercept in (True, False):
        fits.append((linear.BayesianLogisticRegression(fit_intercept=intercept), X, t > 0))
    # Fewer rows than weights.
    fits.append((clone(models[3]), X[:2], t[:2]))
    fits.append((linear.BayesianLogisticRegression(), X[:2], labels[:2]))
    others = [
        Gaussian(X[0], X.T @ X),
        neural.Network([3, 2, 1], random_state=0),
        kernels.InfiniteNetwork(kernels.NTK(), X[:6], t[:6]),
        kernel,
    ]
    with warnings.catch_warnings(action="ignore"):
        stored = [(model.fit(inputs, y), (inputs, y)) for model, inputs, y in fits]
    new = rng.normal(size=(4, 3))
    return [
        {"model": model, "data": data, "inputs": new, "answers": answers(model, new)}
        for model, data in stored + [(other, None) for other in others]
    ]


def record(folder):
    folder.mkdir(parents=True)
    notebooks = select([])
    interface = {
        **{name: arguments(find(name)) for name in public_names()},
        "commands": commands(),
        "make": make_targets(),
        "notebooks": {notebook.name: notebook.defaults for notebook in notebooks},
    }
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in interface.items()]
    (folder / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    code = {
        notebook.name: [cell.source for cell in notebook.content.cells if cell.cell_type == "code"]
        for notebook in notebooks
    }
    (folder / "notebook-code.json.xz").write_bytes(lzma.compress(json.dumps(code).encode()))
    (folder / "models.pickle.xz").write_bytes(lzma.compress(pickle.dumps(stored_objects())))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
