"""The whole lab on simulated hardware, run by a scripted operator."""
