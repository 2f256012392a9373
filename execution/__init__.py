"""What did happen: the log, the state machines, their driver and their REST calls."""
