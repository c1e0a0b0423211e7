"""The shape sorter."""
