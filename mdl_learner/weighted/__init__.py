"""The default method: a behaviour is a product of small weighted automata, over any source of symbols."""
