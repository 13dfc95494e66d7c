"""Groups that play bandit games."""
