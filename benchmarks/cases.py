"""The grid: each estimator on tall, wide and many-class data, beside scikit-learn's same model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn import gaussian_process, kernel_ridge, linear_model, neural_network, svm
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.multiclass import OneVsRestClassifier

from benchmarks import data
from benchmarks.tasks import CovarianceWithRidge, NetworkWithCovariance
from mlfound_utils import kernels, linear, neural


class Call(NamedTuple):
    """A function of this folder by name, and its arguments besides the data."""

    function: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    shape: str
    data: Callable[[float, np.random.Generator], data.Arguments]
    ours: Call
    #: The peer's ways to do it, of which the fastest counts. A way lists calls from the least
    #: effort to the most, and the first that agrees stands for it.
    ways: list[list[Call]]
    #: The most that the answers may differ by, relative to the largest of them.
    tolerance: float
    #: The time grows about as this power of the rows.
    growth: int = 1

    @property
    def is_batch_fit(self) -> bool:
        return self.ours.function == "tasks.fit" and "online" not in self.shape


Shape = tuple[str, Any]


def fit(
    name: str,
    shape: Shape,
    ours: Any,
    *peers: Any,
    method: str = "predict",
    tolerance: float = 1e-6,
    growth: int = 1,
) -> Case:
    def call(model: Any) -> Call:
        return Call("tasks.fit", {"model": model, "method": method})

    ways = [list(map(call, peer if isinstance(peer, list) else [peer])) for peer in peers]
    return Case(name, *shape, call(ours), ways, tolerance, growth)


def ever_closer(model: Any) -> list[Any]:
    return [clone(model).set_params(tol=10.0**-digits) for digits in range(2, 13)]


def numbers(make: Any, n: int, d: int, outputs: int = 1) -> Shape:
    label = f"{n:,} × {d:,}" + (f", {outputs} outputs" if outputs > 1 else "")
    return label, partial(make, n, d, outputs=outputs)


def classes(make: Any, n: int, d: int) -> Shape:
    label, targets = numbers(make, n, d)
    return label, partial(data.two_classes, targets)


def noted(shape: Shape, note: str) -> Shape:
    return f"{shape[0]}, {note}", shape[1]


#: Earlier names of cases.
RENAMED = {"softmax-sgd": "logistic-sgd"}
DIGITS = "digits", data.digits
TALL, WIDE = numbers(data.linear, 50_000, 50), numbers(data.linear, 100, 4000)
MANY_OUTPUTS = numbers(data.linear, 2000, 200, outputs=50)
TALL_CLASSES, WIDE_CLASSES = classes(data.linear, 50_000, 50), classes(data.linear, 80, 1500)


def regressions() -> list[Case]:
    shapes, exact = (
        (TALL, WIDE, MANY_OUTPUTS),
        (linear_model.LinearRegression(), linear_model.Ridge(0)),
    )
    cases = [fit("least-squares", shape, linear.LeastSquares(), *exact) for shape in shapes]
    cases += [
        fit("ridge", shape, linear.LeastSquares(penalty=1), linear_model.Ridge(1))
        for shape in shapes
    ]
    cases += [lasso(TALL, 0.01), lasso(WIDE, 0.01), lasso(numbers(data.linear, 1200, 1000), 0.05)]
    for shape in (TALL, numbers(data.linear, 100, 2000)):
        # With an intercept, scikit-learn counts one more degree of freedom than we do.
        flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0.0)
        peer = linear_model.BayesianRidge(max_iter=10**5, fit_intercept=False, **flat)
        ours = linear.BayesianLinearRegression(fit_intercept=False)
        cases += [fit("evidence", shape, ours, ever_closer(peer), tolerance=1e-5)]
    return cases


def lasso(shape: Shape, alpha: float) -> Case:
    descent = linear_model.Lasso(alpha, max_iter=10**6)
    ways = [linear_model.LassoLars(alpha, max_iter=10**4), ever_closer(descent)]
    if shape is TALL:
        ways += [ever_closer(clone(descent).set_params(precompute=True))]
    return fit("lasso", shape, linear.Lasso(penalty=alpha), *ways)


def perceptrons() -> list[Case]:
    """The same updates in the same order, for too few epochs to let ours stop early."""
    ours = linear.Perceptron(epochs=5, shuffle=False, fit_intercept=False)
    peer = linear_model.Perceptron(max_iter=5, tol=None, shuffle=False, fit_intercept=False)
    each = partial(fit, "perceptron", method="score", tolerance=0.05)
    return [
        each(("50,000 × 50, separable", partial(data.separable, 50_000, 50)), ours, peer),
        each(noted(TALL_CLASSES, "overlapping: online descent"), ours, peer),
        each(WIDE_CLASSES, ours, peer),
        each(noted(DIGITS, "one against the rest"), OneVsRestClassifier(ours), peer),
    ]


def classifiers() -> list[Case]:
    each = partial(fit, method="predict_proba")
    solvers = [
        linear_model.LogisticRegression(solver=solver, max_iter=10**4)
        for solver in ("lbfgs", "newton-cg", "newton-cholesky")
    ]
    shared = [LinearDiscriminantAnalysis(solver) for solver in ("svd", "lsqr", "eigen")]
    ridged = {"solver": "lsqr", "covariance_estimator": CovarianceWithRidge()}
    separate = QuadraticDiscriminantAnalysis(
        solver="eigen", covariance_estimator=CovarianceWithRidge()
    )
    gaussian, bayesian = linear.GaussianClassifier, linear.BayesianLogisticRegression
    through_zero = [clone(model).set_params(fit_intercept=False) for model in solvers]
    online = linear_model.SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=0.01, max_iter=5, tol=None
    ).set_params(random_state=0)
    descent = linear.LogisticRegression(penalty=0, solver="sgd", learning_rate=0.01, epochs=5)
    return [
        each("gaussian", TALL_CLASSES, gaussian(), *shared),
        each("gaussian", WIDE_CLASSES, gaussian(ridge=1), LinearDiscriminantAnalysis(**ridged)),
        each("gaussian", DIGITS, gaussian(ridge=1), LinearDiscriminantAnalysis(**ridged)),
        each(
            "gaussian",
            noted(DIGITS, "a covariance each"),
            gaussian(shared_covariance=False, ridge=1),
            separate,
        ),
        *(
            each("logistic", shape, linear.LogisticRegression(), *map(ever_closer, solvers))
            for shape in (TALL_CLASSES, WIDE_CLASSES, classes(data.linear, 3000, 1000), DIGITS)
        ),
        # The peer finds the mode alone, and no covariance.
        *(
            fit(
                "bayesian-logistic",
                shape,
                bayesian(fit_intercept=False),
                *map(ever_closer, through_zero),
                method="coef_",
            )
            for shape in (TALL_CLASSES, WIDE_CLASSES)
        ),
        fit(
            "logistic-sgd",
            noted(classes(data.linear, 5000, 50), "online descent"),
            descent.set_params(random_state=0),
            online,
            method="score",
            tolerance=0.05,
        ),
    ]


def networks() -> list[Case]:
    """Random starts and batches differ, so what must agree is the score on the training rows."""

    def each(name: str, shape: Shape, ours: Any, peer: Any, tolerance: float = 0.05) -> Case:
        seen = shape[0], partial(data.scored_on_training_rows, shape[1])
        return fit(name, seen, ours, peer, method="score", tolerance=tolerance)

    tall, wide = (data.curved, 5000, 8), (data.curved, 300, 1000)
    cases = []
    for kind, shape, epochs in [
        ("MLPRegressor", numbers(*tall), 20),
        ("MLPRegressor", numbers(*wide), 20),
        ("MLPRegressor", numbers(data.curved, 2000, 50, outputs=50), 40),
        ("MLPClassifier", noted(classes(*tall), "two classes"), 20),
        ("MLPClassifier", DIGITS, 100),
    ]:
        ours = getattr(neural, kind)(epochs=epochs, progress=False, random_state=0)
        peer = getattr(neural_network, kind)(
            alpha=0, batch_size=32, max_iter=epochs, n_iter_no_change=epochs, random_state=0
        )
        cases += [each("mlp", shape, ours, peer)]
    # The peer's penalty is α/β, but leaves the biases out.
    ours = neural.BayesianMLPRegressor(
        prior_precision=10, noise_precision=10, standardize=False, progress=False, random_state=0
    )
    peer = NetworkWithCovariance(
        hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", alpha=1, random_state=0
    ).set_params(max_iter=10**4, max_fun=10**5)
    for shape in (numbers(data.curved, 2000, 8), numbers(data.curved, 100, 200)):
        cases += [each("bayesian-mlp", shape, ours, ever_closer(peer), 0.01)]
    return cases


def kernel_methods() -> list[Case]:
    def rbf(shape: Shape) -> tuple[kernels.RBF, float]:
        """A kernel that suits the data, and the same as scikit-learn's γ."""
        variance = shape[1](1, np.random.default_rng(0))["X"].var(axis=0).sum()
        return kernels.RBF(float(np.sqrt(variance / 2))), 1 / variance

    def machine(name: str, shape: Shape, C: float, *, plain: bool = False) -> Case:
        kernel, gamma = rbf(shape)
        ours = kernels.SVM(kernels.Linear() if plain else kernel, C=C)
        peer = svm.SVC(kernel="linear" if plain else "rbf", C=C, gamma=gamma, cache_size=2000)
        # Both stop at a tolerance of 0.001, within which a vote among many classes can change.
        method = "score" if shape is DIGITS else "decision_function"
        shape = noted(shape, "linear" if plain else f"C = {C:g}")
        return fit(name, shape, ours, peer, method=method, tolerance=3e-3, growth=2)

    def process(name: str, shape: Shape, lengths: Any, *, optimize: bool = True) -> Case:
        theirs = gaussian_process.kernels
        peer = gaussian_process.GaussianProcessRegressor(
            1.0 * theirs.RBF(lengths) + theirs.WhiteKernel(0.1),
            optimizer="fmin_l_bfgs_b" if optimize else None,
            normalize_y=True,
        )
        ours = kernels.GaussianProcessRegressor(
            1.0 * kernels.RBF(lengths), noise_variance=0.1, optimize=optimize
        )
        return fit(name, shape, ours, peer, tolerance=1e-3, growth=3)

    tall, wide = (data.curved, 3000, 8), (data.curved, 300, 3000)
    cases = []
    for shape in (numbers(*tall), numbers(*wide), numbers(data.curved, 1500, 50, outputs=50)):
        kernel, gamma = rbf(shape)
        peer = kernel_ridge.KernelRidge(kernel="rbf", gamma=gamma)
        cases += [fit("kernel-ridge", shape, kernels.KernelRidge(kernel), peer, growth=3)]
    return [
        *cases,
        machine("svm", classes(*tall), 1),
        machine("svm", classes(*wide), 1),
        machine("svm", DIGITS, 1),
        machine("svm", ("4,000 × 50, far apart", partial(data.clusters, 4000, 50)), 1),
        machine("svm", DIGITS, 1, plain=True),
        machine("svm-large-c", classes(*tall), 30),
        machine("svm-large-c", classes(*tall), 1000),
        process("gp", noted(numbers(*tall), "untuned"), 2.0, optimize=False),
        process("gp", numbers(data.curved, 600, 8), 2.0),
        process("gp", numbers(data.curved, 200, 1000), 20.0),
        process("gp-per-feature", numbers(data.curved, 600, 8), np.full(8, 2.0)),
    ]


def functions() -> list[Case]:
    def case(name: str, shape: Shape, ours: Call, peer: str, *how: Any) -> Case:
        return Case(name, *shape, ours, [[Call(peer, {})]], *how)

    network = neural.Network([64, 512, 512, 1], parametrization="ntk")
    return [
        case(
            "ridge-sweep",
            ("100 sets × 50 penalties", data.ensemble),
            Call("tasks.ridge_path", {}),
            "tasks.ridge_for_each",
            1e-9,
        ),
        case("ntk", ("4,000 × 64", data.points), Call("tasks.ntk", {}), "tangents.ntk", 1e-7, 2),
        case(
            "empirical-ntk",
            ("500 × 64", data.points_and_network),
            Call("tasks.empirical", {"network": network}),
            "tangents.empirical",
            1e-9,
            2,
        ),
    ]


CASES = [
    *regressions(),
    *perceptrons(),
    *classifiers(),
    *networks(),
    *kernel_methods(),
    *functions(),
]
