"""A run on disk: its checkpoint, its journal and its inbox, in every format so far."""
