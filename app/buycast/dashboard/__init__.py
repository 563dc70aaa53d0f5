"""The pages that a browser gets at `/`. They use the public API, as any other client does."""
