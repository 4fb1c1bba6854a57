"""Horsthemke's study: how far LIDC's readers disagree, and whether their outlines predict their ratings."""
