"""What `Auto` composes for each kind of space."""
