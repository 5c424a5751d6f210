"""Running Beam pipelines in supervised processes."""
