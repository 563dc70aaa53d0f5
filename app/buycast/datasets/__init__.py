"""Stored events and tables."""
