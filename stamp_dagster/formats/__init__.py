"""Reads people's files and other tools' logs as tables, and says what is wrong with them."""
