"""LIDC's scales, and ways to combine and compare what readers said."""
