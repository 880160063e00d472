"""Exact numbers, polynomials and tables."""
