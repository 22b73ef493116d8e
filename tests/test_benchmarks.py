"""The benchmark's grid. Nothing here is timed."""

from every_model import ESTIMATORS

from benchmarks.cases import CASES


def test_every_estimator_meets_more_than_one_shape_of_data():
    fits = [(type(case.ours.options.get("model")), case.shape) for case in CASES]
    for model in ESTIMATORS:
        assert len({shape for kind, shape in fits if kind is type(model)}) > 1, model
