"""Fitted models as arrays, and the kernels that evaluate them. No training library is imported."""
