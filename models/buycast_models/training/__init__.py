"""From a dataset and a specification to a measured model, a trainer for each kind of example."""
