"""Evaluation, feature selection and training. A query never imports this."""
