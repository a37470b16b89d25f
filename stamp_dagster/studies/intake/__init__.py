"""Does a judge deserve its seat? The seven steps."""
