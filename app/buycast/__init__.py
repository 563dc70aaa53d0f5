"""The buycast service: datasets, training jobs, a model registry and scoring over HTTP."""
