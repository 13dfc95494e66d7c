"""A model and a trial table as a compiled log-likelihood."""
