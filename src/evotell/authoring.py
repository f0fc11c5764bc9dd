"""What it takes to write a strategy or a controller."""

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.child import Child, Ticket
from evotell.core.details import Details
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import Population, Score, Scores
from evotell.core.report import Report
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.succession import Succession
from evotell.core.wrapper import Wrapper
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube, Grid
from evotell.spaces.permutations import Orders
from evotell.spaces.trees.grammar import Grammar

__all__ = [
    "AnySearch",
    "BitStrings",
    "Child",
    "Controller",
    "Cube",
    "Details",
    "Domain",
    "Family",
    "Floats",
    "Grammar",
    "Grid",
    "Ints",
    "Orders",
    "Population",
    "Proposal",
    "Report",
    "Rows",
    "Score",
    "Scored",
    "Scores",
    "Search",
    "Setup",
    "Several",
    "Strategy",
    "Stream",
    "Succession",
    "Ticket",
    "Wrapper",
    "state",
]
