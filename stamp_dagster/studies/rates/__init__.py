"""How well each answering model does, and which is better: by a seated judge, corrected with the labels."""
