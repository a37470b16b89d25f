"""Collecting blind labels: rounds, the labelling page, blind sheets and adjudications."""
