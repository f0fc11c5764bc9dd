"""Understanding a run from its record: sensitivity, the report and the history as CSV."""
