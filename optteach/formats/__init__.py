"""Classes in files, and files that we write."""
