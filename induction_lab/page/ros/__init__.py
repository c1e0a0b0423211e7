"""The live page's side of the topics and services."""
