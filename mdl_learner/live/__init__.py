"""The learner at work on live topics: recording windows, learning from them, and recognising."""
