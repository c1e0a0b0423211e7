"""Tables as people, trackers and spreadsheets save them."""
