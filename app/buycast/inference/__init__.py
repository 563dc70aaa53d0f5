"""The Open Inference Protocol's REST routes, as an adapter over the same scoring."""
