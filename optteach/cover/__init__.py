"""The cover problem behind teaching sets: its reductions, its engines and the choice among them."""
