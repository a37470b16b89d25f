"""The screen: finds text in an answer that is aimed at its grader. Offline, and free."""
