"""How often `agreed` is right, on problems in disguise."""
