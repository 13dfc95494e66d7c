"""Which model, or which split of the people, the data favour."""
