"""Makes a volume from another tool's files. A module for each tool gathers rows, and ``writing`` stores them."""
