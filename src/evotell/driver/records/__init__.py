"""The record of a run's evaluations: how it is kept, and what users and reports see of it."""
