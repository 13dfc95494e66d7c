"""What a fitted model says of each trial, and how it plays by itself."""
