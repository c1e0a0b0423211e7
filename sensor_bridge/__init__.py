"""Room sensors, their fusion into tokens, and the simulated room."""
