"""Reading and fitting recorded choices."""
