"""A PDDL domain and problem, played as a game."""

from cospal_agent.games.pddl.game import PddlGame

__all__ = ["PddlGame"]
