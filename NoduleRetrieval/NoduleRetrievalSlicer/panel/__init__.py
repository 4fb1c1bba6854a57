"""The module's panel, one section to a file."""
