"""Identities between probabilities, chains of them, and the rules that name each step."""
