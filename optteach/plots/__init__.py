"""Pictures of results. `figures.plot` picks the one that fits."""
