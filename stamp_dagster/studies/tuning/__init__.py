"""Can a judge be made better? It is tried on dev items alone, by command, and adds no step to a run."""
