"""Repeated runs of strategies on problems, with their summaries and plots."""

from evotell.studies import plots
from evotell.studies.intervals import Interval
from evotell.studies.report import write_report
from evotell.studies.study import Study
from evotell.studies.summaries import Comparison, Curve, Summary, compare, curve, summarize
from evotell.studies.task import Task
from evotell.studies.trials import StudyError, Trial, Trials

__all__ = [
    "Comparison",
    "Curve",
    "Interval",
    "Study",
    "StudyError",
    "Summary",
    "Task",
    "Trial",
    "Trials",
    "compare",
    "curve",
    "plots",
    "summarize",
    "write_report",
]
