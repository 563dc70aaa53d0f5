"""Searches without gradients: a file for each method, over the loop in `search`."""
