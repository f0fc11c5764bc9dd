"""The optimizer that users hold, and all of the bookkeeping."""
