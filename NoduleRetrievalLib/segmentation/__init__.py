"""A volume of interest and a seed in, a nodule out."""
