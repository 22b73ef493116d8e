import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm

from mlfound_utils.gaussian import Gaussian

seeds = st.integers(0, 10**6)


def random_gaussian(rng, dim=4):
    root = rng.normal(size=(dim + 2, dim))
    return Gaussian(rng.normal(size=dim), root.T @ root)


def test_density_and_entropy_agree_with_scipy(rng):
    ours, x = random_gaussian(rng), rng.normal(size=(2, 3, 4))
    theirs = multivariate_normal(ours.mean, ours.covariance)
    assert_allclose(ours.log_density(x), theirs.logpdf(x))
    assert ours.entropy() == pytest.approx(theirs.entropy())


def test_kl_divergence_agrees_with_quadrature():
    p, q = norm(1, 2), norm(-1, 3)
    expected = quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), -30, 30)[0]
    assert Gaussian(1, 4).kl_divergence(Gaussian(-1, 9)) == pytest.approx(expected)


@given(seeds)
def test_joint_is_marginal_times_conditional(seed):
    rng = np.random.default_rng(seed)
    joint, x = random_gaussian(rng), rng.normal(size=4)
    seen, free = [3, 1], [0, 2]
    product = joint.marginal(seen).log_density(x[seen])
    product += joint.condition(seen, x[seen]).log_density(x[free])
    assert product == pytest.approx(joint.log_density(x))


@given(seeds)
def test_the_posterior_obeys_bayes_rule(seed):
    rng = np.random.default_rng(seed)
    prior, noise = random_gaussian(rng), random_gaussian(rng, 2)
    A, x, y = rng.normal(size=(2, 4)), rng.normal(size=4), rng.normal(size=2)
    evidence = prior.transform(A, noise.mean, noise.covariance).log_density(y)
    posterior = prior.posterior(A, y, noise.covariance, noise.mean).log_density(x)
    assert posterior + evidence == pytest.approx(
        prior.log_density(x) + noise.log_density(y - A @ x)
    )


def test_a_singular_gaussian_has_samples_but_no_density():
    line = Gaussian([1, 2], [[1, 2], [2, 4]])
    assert_allclose(np.cov(line.sample(10**5, random_state=0).T), line.covariance, rtol=0.02)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        line.log_density([1, 2])


@pytest.mark.parametrize("covariance", [[[1, 2], [2, 1]], [[1, 0.5], [0, 1]], np.eye(3)])
def test_an_invalid_covariance_is_refused(covariance):
    with pytest.raises(ValueError, match="covariance must"):
        Gaussian([0, 0], covariance)


@given(seeds)
def test_kl_divergence_has_the_textbook_form_with_correlations(seed):
    rng = np.random.default_rng(seed)
    p, q = random_gaussian(rng), random_gaussian(rng)
    ratio, gap = np.linalg.solve(q.covariance, p.covariance), q.mean - p.mean
    twice = (
        np.trace(ratio) + gap @ np.linalg.solve(q.covariance, gap) - 4 - np.linalg.slogdet(ratio)[1]
    )
    assert p.kl_divergence(q) == pytest.approx(twice / 2)
