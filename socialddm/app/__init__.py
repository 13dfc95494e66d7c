"""The classroom app."""
