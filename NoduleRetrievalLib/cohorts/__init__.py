"""Manifests, batch runs, library building and the LIDC reader."""
