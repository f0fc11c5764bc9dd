"""Ready compositions of public parts."""
