"""A conversation: its messages, and the turns that answer them."""
