"""Bounds for every size of a family, proved by a few rules and an SMT solver."""
