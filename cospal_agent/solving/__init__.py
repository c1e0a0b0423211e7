"""Finishing the puzzle with a learned theory."""

from cospal_agent.solving.solver import Solution, Solver, solve

__all__ = ["Solution", "Solver", "solve"]
