"""What a stored version holds: features, a predictor and a decision. No training library is imported."""
