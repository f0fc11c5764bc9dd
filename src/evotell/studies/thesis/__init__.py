"""The reproduction of the thesis on adapting the population size of evolutionary algorithms."""
