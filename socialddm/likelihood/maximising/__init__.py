"""The search for the highest likelihood."""
