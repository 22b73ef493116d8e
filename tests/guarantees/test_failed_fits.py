"""A failed fit leaves the earlier model whole, or none."""

import pickle
import sys

import numpy as np
import pytest
from every_model import ESTIMATORS, easy_problem, outputs, seeded
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError

from mlfound_utils import linear, neural
from mlfound_utils.comparison import Subsampled
from mlfound_utils.optimizers import DivergenceError

pytestmark = pytest.mark.filterwarnings("ignore")
each_model = pytest.mark.parametrize(
    "model", [*ESTIMATORS, Subsampled(linear.LogisticRegression(), 50)], ids=str
)


def another_problem(model, rng):
    X, y = easy_problem(model, rng)
    return np.c_[X, rng.normal(size=90)], (y == "no" if is_classifier(model) else -y)


def fit_and_interrupt(model, X, y, at=None):
    """Press Ctrl-C when the package's code makes its call number ``at``; count those calls."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        if (
            frame.f_back.f_globals["__name__"].startswith("mlfound")
            and frame.f_code.co_name[0] != "<"
        ):
            calls += 1
            if calls == at:
                raise KeyboardInterrupt

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        model.fit(X, y)
    finally:
        sys.settrace(earlier)
    return calls


@each_model
@pytest.mark.parametrize("share", [0.3, 0.9, 1.0])
def test_an_interrupted_fit_changes_nothing(model, share, rng):
    (X, y), other = easy_problem(model, rng), another_problem(model, rng)
    fitted, fresh = seeded(model).fit(X, y), seeded(model)
    before, at = pickle.dumps(fitted), int(share * fit_and_interrupt(seeded(model), *other))
    for interrupted in (fitted, fresh):
        with pytest.raises(KeyboardInterrupt):
            fit_and_interrupt(interrupted, *other, at)
    assert pickle.dumps(fitted) == before
    with pytest.raises(NotFittedError):
        fresh.predict(other[0])


@each_model
def test_refused_data_and_new_settings_leave_the_predictions(model, rng):
    (X, y), (other, labels) = easy_problem(model, rng), another_problem(model, rng)
    fitted = seeded(model).fit(X, y)
    expected = outputs(fitted, X)
    flipped = {key: not value for key, value in model.get_params().items() if type(value) is bool}
    with pytest.raises(ValueError, match="NaN"):
        fitted.set_params(**flipped).fit(np.nan * other, labels)
    assert_array_equal(outputs(fitted, X), expected)


@pytest.mark.parametrize(
    "model",
    [
        neural.MLPRegressor(optimizer="sgd", epochs=20),
        neural.MLPClassifier(optimizer="sgd", epochs=20),
        linear.LogisticRegression(solver="gd", epochs=20),
    ],
    ids=str,
)
def test_divergence_leaves_the_earlier_model(model, rng):
    X, y = easy_problem(model, rng)
    fitted = seeded(model).fit(X, y)
    expected = fitted.predict(X)
    with pytest.raises(DivergenceError):
        fitted.set_params(learning_rate=1e9).fit(*another_problem(model, rng))
    assert_array_equal(fitted.predict(X), expected)


@each_model
@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_inputs_that_cannot_be_squared_are_refused(model, size, rng):
    X, y = easy_problem(model, rng)
    with pytest.raises(ValueError, match="cannot square"):
        seeded(model).fit(size * X, y)


def test_a_fit_that_overflows_is_no_fit():
    model = linear.LeastSquares()
    with pytest.raises(ValueError, match="overflowed in coef_"):
        model.fit([[0], [1e-100]], [0, 1e300])
    assert not hasattr(model, "n_features_in_")


def test_a_failed_update_leaves_the_observations_so_far(rng):
    model = linear.BayesianLinearRegression(prior_precision=1, noise_precision=1)
    X, t = easy_problem(model, rng)
    expected = seeded(model).fit(X, t)
    assert model.partial_fit(X[:9], t[:9]).covariance_[0, 0] > expected.covariance_[0, 0]
    with pytest.raises(ValueError, match="y is of size"):
        model.partial_fit(X, 1e200 * t)
    with pytest.raises(ValueError, match="fit_intercept"):
        model.set_params(fit_intercept=False).partial_fit(X, t)
    model.set_params(fit_intercept=True).partial_fit(X[9:], t[9:])
    np.testing.assert_allclose(model.covariance_, expected.covariance_)
    np.testing.assert_allclose(model.coef_, expected.coef_)
