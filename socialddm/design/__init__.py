"""Adaptive experiments."""
