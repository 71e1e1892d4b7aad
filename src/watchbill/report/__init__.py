"""A report, shown to a person."""
