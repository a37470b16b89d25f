"""The typed bank: probes with options and a way to decline. No judge is needed to score them."""
