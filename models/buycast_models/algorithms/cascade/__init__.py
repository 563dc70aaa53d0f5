"""The parts of `daee`."""
