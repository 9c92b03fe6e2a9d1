"""Families written as rules: plain Python, read once into terms that give both an instance and a theorem."""
