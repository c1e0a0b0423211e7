"""The live page: one more node, which shows the lab's public topics in a browser and calls its services."""
