"""The driver for several objectives: `ParetoOptimizer`, `pareto` and their `Front`."""
