"""Answers from stored versions, by request and in bulk."""
