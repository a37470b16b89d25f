"""The vocabulary that every layer shares: plans, steps, tables, figures, errors and settings."""
