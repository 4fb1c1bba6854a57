"""Training of the segmentation network and fitting of the learned descriptors."""
