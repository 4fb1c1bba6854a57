"""Between MRML nodes, in RAS, and the core's scans and masks, in LPS."""
