"""Classes that are built from a few numbers."""
