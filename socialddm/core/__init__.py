"""What every part of the package shares: random draws, compilation, workers and settings."""
