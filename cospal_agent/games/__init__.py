"""The games that we ship, and the ways to bring one."""
