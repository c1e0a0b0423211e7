"""The default method: each behaviour is a product of small automata whose arcs are weighted by counts."""
