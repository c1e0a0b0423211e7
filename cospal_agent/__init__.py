"""An agent that learns the rules of a shape sorter by acting on it."""
