"""Puts a draw's text into HTML for a labeller, who must see all that a judge gets. Nothing in it loads or links."""
