"""A descent by a model of each constraint and each residual."""
