"""Errors that become problem replies. Input that cannot be used is a `buycast_models.errors.DataError`."""


class Problem(Exception):
    """Its message is the reply's `detail`: the input at fault and the remedy."""

    status = 400


class Unauthorized(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class BodyTooLarge(Problem):
    status = 413


class Busy(Problem):
    status = 429
