"""Draw docs/images/study-plots.png: python -m benchmarks.study_plots."""

import numpy as np

import evotell as et
from evotell.problems import TSP, CFTPFunction, Rastrigin
from evotell.studies import Study, Task, plots


def main() -> None:
    figure = plots.new_figure(13, 7)
    axes = iter(figure.subplots(2, 3).flat)

    inner = et.GA(size=4)
    strategies = {"GA": inner, "race": et.ParameterLess(inner=inner), "IPOP": et.IPOP(inner=inner)}
    trials = Study([Task.of(Rastrigin(5), budget=30_000)], strategies, seeds=5).run()
    plots.convergence(trials, ax=next(axes))
    for name in ("race", "IPOP"):
        plots.population_sizes(trials.where(strategy=name)[0], ax=next(axes)).set_title(name)

    coupled = et.Coupled(inner=et.GEA(size=8, radius=0.01), replicas=10)
    trials = Study([Task.of(CFTPFunction(1))], {"coupled": coupled}, seeds=100).run()
    plots.coalescence(trials[:10], ax=next(axes))
    plots.coalescence_times(trials, ax=next(axes))

    cities = TSP(np.random.default_rng(1).integers(0, 100, (40, 2)), metric="EUC_2D")
    best = et.minimize(cities, cities.space, et.GA(), seed=1, budget=30_000)
    plots.tour(cities, best.x, ax=next(axes))
    figure.savefig("docs/images/study-plots.png", dpi=80)


if __name__ == "__main__":
    main()
