"""An exhaustive search for a class that meets a condition."""
