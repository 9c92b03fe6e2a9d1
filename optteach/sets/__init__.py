"""Teaching sets: from an instance to the cover problem, and back."""
