"""The call journal and the spend ledger: one database, which only grows."""
