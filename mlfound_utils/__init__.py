"""The numerical routines that the notebooks of mlfound share.

Equation numbers refer to T. Cunha, *Mathematical Foundations of Machine Learning* (2023).
"""
