"""The HTTP layer: the app, the gateway in front of it, and the server processes."""
