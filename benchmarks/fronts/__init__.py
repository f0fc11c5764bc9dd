"""Several objectives: the share of the best known hypervolume that a run misses."""
