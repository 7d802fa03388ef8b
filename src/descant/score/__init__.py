"""Score files to sung lines."""
