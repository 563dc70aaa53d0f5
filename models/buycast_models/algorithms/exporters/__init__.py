"""From each library's fitted trees to the one stored form."""
