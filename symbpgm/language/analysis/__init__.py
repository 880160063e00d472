"""Entries as parameters, plots, and the results of messages, sensitivity and solving."""
