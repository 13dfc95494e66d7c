"""Accumulators coupled on a network: leaving a patch, and deciding together."""
