"""What every REST call shares: its caller, its tenant, its body and its errors."""
