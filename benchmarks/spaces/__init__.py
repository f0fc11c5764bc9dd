"""The newer spaces, beside what users of other libraries do in their place."""
