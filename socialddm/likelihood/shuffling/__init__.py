"""The test of social parts against shuffled groups."""
