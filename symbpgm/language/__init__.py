"""From text to syntax nodes, and from those to networks and results."""
