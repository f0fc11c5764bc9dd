"""The parts of the table."""

from benchmarks.timing import comparisons, growth, interfaces

GROUPS = {
    "CMAES": comparisons.cmaes,
    "DE": comparisons.de,
    "GA": comparisons.ga,
    "SteadyStateDE": comparisons.steady_state,
    "Beside a compiled library": comparisons.compiled,
    "Other strategies": comparisons.other_strategies,
    "Controllers": comparisons.controllers,
    "Auto": interfaces.auto,
    "One candidate at a time": comparisons.one_at_a_time,
    "Spaces": interfaces.spaces,
    "minimize": interfaces.minimize,
    "Fits": growth.fits,
    "Workers": growth.workers,
    "Ten times the job": growth.tenfold,
    "Adapters": interfaces.adapters,
    "Files": interfaces.files,
    "Processes": interfaces.processes,
}
