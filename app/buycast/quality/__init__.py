"""How versions did after they went live."""
