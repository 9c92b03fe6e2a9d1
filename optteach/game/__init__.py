"""Optimal adaptive, non-adaptive and expected-cost teachers."""
