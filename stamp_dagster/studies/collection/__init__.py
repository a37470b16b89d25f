"""A bank of questions, and the answers that models give to it."""
