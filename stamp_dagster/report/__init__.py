"""What every study's part of a report is made of, and how it reaches a page, a terminal or a file."""
