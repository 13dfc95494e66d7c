"""The socialddm command."""
