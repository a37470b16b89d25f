"""The tables that runs have stored, and whether each is current. It needs no Dagster."""
