"""Comparing models on a table of your own, as the your-data notebook does."""

from mlfound_utils.comparison.out_of_fold import cross_validate
from mlfound_utils.comparison.problem import OutOfFold, Problem
from mlfound_utils.comparison.subsampled import Subsampled

__all__ = ["OutOfFold", "Problem", "Subsampled", "cross_validate"]
