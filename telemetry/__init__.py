"""What operators are told: logs, metrics and traces. None of them holds a secret or anyone's words."""
