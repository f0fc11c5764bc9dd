"""minionpy's solvers, which run elsewhere."""


def solve(algorithm, meter, seed):
    import minionpy

    solver = minionpy.Minimizer(
        lambda points: [meter(x) for x in points],
        list(zip(meter.low, meter.high, strict=True)),
        algo=algorithm,
        maxevals=meter.budget,
        seed=seed,
        options={"x_tol": -1.0, "f_tol": -1.0},
    )
    try:
        solver.optimize()
    except RuntimeError as error:  # its C++ core turns the meter's exception into text
        if "FinishedError" not in str(error):
            raise
