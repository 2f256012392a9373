"""What every benchmark is set up, timed and reported with."""
