"""Find or join: the producer-scrounger game."""
