"""The front door: command line, demo, reports and the live page."""
