"""The default search for several objectives."""
