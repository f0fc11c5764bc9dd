"""The parameter-less population pyramid."""
