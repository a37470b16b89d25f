"""The labelling page: its routes, who may reach them, and its server."""
