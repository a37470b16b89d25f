"""What the kinds of judge that speak HTTP share: transport, faults, checks and the formats of requests."""
