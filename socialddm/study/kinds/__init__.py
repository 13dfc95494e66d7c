"""The kinds of scenario, a module each."""
