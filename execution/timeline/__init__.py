"""The log in plain words, so that an admin can see why an agent did what it did."""
