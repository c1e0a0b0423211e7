"""Background knowledge: facts, and rules whose answers are derived into tables as they are asked for."""
