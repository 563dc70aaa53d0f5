"""Features for a yes/no question about a table's rows."""
