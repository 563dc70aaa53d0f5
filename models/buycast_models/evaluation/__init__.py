"""Splits, metrics, selection, calibration and thresholds."""
