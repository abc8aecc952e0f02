"""Combining as users call it: named experts, labels, dates and data frames."""
