"""Events and table rows turned into numbers. Scoring imports these, so they use no training library."""
