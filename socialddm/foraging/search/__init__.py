"""Foragers that move through a world of targets, blindly or by scent."""
