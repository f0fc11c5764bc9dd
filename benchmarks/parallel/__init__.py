"""Workers kept busy, runs that are killed, and the cost of the loop."""
