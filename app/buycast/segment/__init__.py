"""Segment's tracking calls, so that its client libraries can send events here."""
