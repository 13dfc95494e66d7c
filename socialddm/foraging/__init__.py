"""Foraging, alone and together."""
