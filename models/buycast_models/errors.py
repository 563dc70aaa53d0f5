class DataError(ValueError):
    """The data or the request cannot be used. The message names the cause and the remedy."""


class ArtifactError(Exception):
    """A stored model cannot be read."""
