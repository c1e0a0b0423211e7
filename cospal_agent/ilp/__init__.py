"""A Progol-style inducer of Prolog clauses from ground facts. It knows nothing of any domain."""
