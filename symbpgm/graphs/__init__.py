"""Algorithms on graphs and scopes. Nothing here sees a value."""
