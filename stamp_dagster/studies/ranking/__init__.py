"""Which judge is better, and at what price?"""
