"""Models, their immutable versions and the live pointer."""
