"""Stored cases, descriptors and the search among them."""
