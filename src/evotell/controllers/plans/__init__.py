"""What the defaults compose, from public parts."""
