"""Retraining at an interval."""
