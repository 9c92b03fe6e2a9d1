"""Measures of a whole class."""
