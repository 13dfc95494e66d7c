"""Scenarios, sweeps and saved results."""
