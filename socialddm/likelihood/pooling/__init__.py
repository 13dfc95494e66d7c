"""Partial pooling: people as members of a population."""
