"""The drift watch: whether a judge still does what it did in its trial."""
