"""Learning theory (chapter 1): its bounds, and hypothesis classes to try them on."""

from mlfound_utils.theory.bounds import (
    agnostic_sample_size,
    finite_class_deviation,
    hoeffding_bound,
    rademacher_deviation,
    realizable_sample_size,
    sauer_bound,
    threshold_sample_size,
    uniform_convergence_sample_size,
    vc_deviation,
)
from mlfound_utils.theory.capacity import (
    growth_function,
    rademacher_complexity,
    shatters,
    vc_lower_bound,
)
from mlfound_utils.theory.classes import FiniteClass, Halfspaces, Intervals, Rectangles, Thresholds
from mlfound_utils.theory.hypotheses import HypothesisClass

__all__ = [
    "FiniteClass",
    "Halfspaces",
    "HypothesisClass",
    "Intervals",
    "Rectangles",
    "Thresholds",
    "agnostic_sample_size",
    "finite_class_deviation",
    "growth_function",
    "hoeffding_bound",
    "rademacher_complexity",
    "rademacher_deviation",
    "realizable_sample_size",
    "sauer_bound",
    "shatters",
    "threshold_sample_size",
    "uniform_convergence_sample_size",
    "vc_deviation",
    "vc_lower_bound",
]
