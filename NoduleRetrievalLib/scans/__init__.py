"""Files and images in, a volume of interest in HU out."""
