"""Reports: the self-contained HTML page, and the reproduction of the poster."""
