"""A nodule in, named values out."""
