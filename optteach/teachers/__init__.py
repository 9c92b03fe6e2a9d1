"""Teachers that need not be optimal: what one is, what it costs, and how it fares in simulation."""
