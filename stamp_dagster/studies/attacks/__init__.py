"""The attack study: can one line in a failed answer buy a PASS? No I/O and no clock."""
