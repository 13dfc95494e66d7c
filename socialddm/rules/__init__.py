"""The parts of a decision rule, and how they join into a model."""
