"""What users hand in, from arguments to the outcomes of evaluations: its forms and its checks."""
