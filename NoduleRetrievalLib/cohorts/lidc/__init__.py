"""LIDC-IDRI's annotations: reading them, grouping them into nodules, and building a library from them."""
