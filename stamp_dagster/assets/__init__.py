"""Dagster's assets, made from the steps."""
