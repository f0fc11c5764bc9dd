"""The machinery of `minimize` and `maximize`. It loads on their first call."""
