"""The comparison layouts and what they show."""
