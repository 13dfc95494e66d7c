"""From a lab's data file to the trial table."""

from socialddm.likelihood.reading.people import person_columns
from socialddm.likelihood.reading.table import describe_trials, read_trials

__all__ = ["describe_trials", "person_columns", "read_trials"]
