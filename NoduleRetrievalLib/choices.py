"""Names and defaults of the options, importable without any dependency."""

SEGMENTERS = ("learned", "classic")
DESCRIPTORS = ("semantic", "semantic-lite", "dhara", "seitz")
METRICS = ("euclidean", "manhattan", "chebyshev", "mahalanobis")
CONFIGURATIONS = (1, 2, 3)
NODULE_TYPES = ("solid", "part-solid", "non-solid")
SETTINGS = ("screening", "incidental")
SEXES = ("female", "male")
LOBES = ("right upper", "right middle", "right lower", "left upper", "left lower")

LARGEST_NODULE_MM = 30
"""A larger lesion is a mass."""

DEFAULT_SEGMENTER = "learned"
DEFAULT_DESCRIPTOR = "semantic"
DEFAULT_METRIC = "euclidean"
DEFAULT_CONFIGURATION = 1
DEFAULT_TOP = 5
DEFAULT_DECISION_K = 100
DEFAULT_MIN_SCORE = 0.65

BUNDLED_LIBRARY = "lidc"
"""Stands for the bundled library wherever a library's path is asked for."""

DRAWN = "drawn"
"""The mask source of an outline that a person supplied or edited."""

NOTICE = "For research and teaching, not diagnosis."
