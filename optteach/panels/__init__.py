"""Panels: one set of examples that tells all rows, or all groups, apart."""
