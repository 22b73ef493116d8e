"""The methods that the lessons of mlfound share, in NumPy and SciPy.

Where to read each lesson's method::

    pac-learning            theory/bounds.py, theory/classes.py
    vc-dimension            theory/hypotheses.py, theory/classes.py, theory/capacity.py
    polynomialcurvefitting  linear/polynomial.py
    least-squares           linear/least_squares.py, linear/lasso.py, bases.py
    bayesianlinreg          linear/bayesian_regression.py, linear/evidence.py
    bias-variance           linear/least_squares.py
    perceptron              linear/perceptron.py
    generative-models       linear/generative.py
    logisticregression      linear/logistic.py, linear/cross_entropy.py, linear/newton.py
    bayesianlogreg          linear/bayesian_logistic.py
    polyfitsgd              optimizers.py
    nnet-reg                neural/network.py, neural/activations.py, neural/mlp.py
    nnet-class              neural/mlp.py, neural/network.py, losses.py
    nnet-overfitting        neural/objective.py, neural/training.py, neural/second_order.py
    nnet-bayesian           neural/bayesian.py, neural/posterior_mode.py, neural/second_order.py
    kernels                 kernels/ridge.py, kernels/algebra.py, kernels/dot_product.py,
                            kernels/stationary.py
    svm                     kernels/svm.py, kernels/smo.py
    gaussianprocess         kernels/gaussian_process.py, kernels/evidence.py, kernels/stationary.py
    ntk                     kernels/infinite_width.py, kernels/empirical.py, kernels/dynamics.py
    generalization          linear/least_squares.py
    rademacher              theory/capacity.py, theory/bounds.py
    model-selection         theory/bounds.py, linear/least_squares.py
    convergence             optimizers.py
    rkhs                    kernels/ridge.py, kernels/stationary.py
    depth                   kernels/infinite_width.py, kernels/expectations.py
    pac-bayes               gaussian.py, neural/network.py
    lazy-training           kernels/infinite_width.py
    feature-learning        neural/network.py
    information-theory      information.py
    gaussian-distribution   gaussian.py
    your-data               comparison/

A student can skip the rest, and any call into it. No lesson needs its insides::

    round-off and speed     arrays.py, covariances.py, active_set.py, linear/span.py,
                            kernels/gram.py, kernels/gram_rows.py, kernels/distances.py,
                            kernels/dual.py
    the search of a GP      kernels/starts.py, kernels/tuning.py
    checks and conventions  validation.py, estimator.py, linear/base.py
    data and files          datasets.py, tables/, files.py, resources.py
    running and drawing     display/, runner/, jupyter.py, sweeps.py

Shift-tab on a public name gives its formula, arguments and shapes. In a shape, N counts the
training rows, n the rows at hand, d the features, and K the classes or outputs. In the source, §
and numbers such as (2.54) refer to T. Cunha's report,
*Mathematical Foundations of Machine Learning* (2023).
"""
