"""Behaviours as automata, induced by minimum description length."""
