"""What can't be rebuilt: seals, seats, labelling rounds and the journal. It only grows."""
