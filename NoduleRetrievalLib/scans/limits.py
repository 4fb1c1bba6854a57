"""The sizes past which input is refused at once. Each lies well above what a chest CT needs."""

MAX_VOXELS = 1024 * 1024 * 2048
"""In one image or series."""
MAX_SLICE_VOXELS = 4096 * 4096
MAX_SLICES = 20_000
MAX_FILES = 50_000
"""Files and folders below one DICOM folder."""
VOXEL_SIZE_MM = (0.05, 20.0)
"""The least and greatest distance between neighbouring voxels."""
MAX_MASK_MM = 200
"""The extent of one mask along any patient axis."""
MAX_LABELS = 255
MAX_POINT_FILE_BYTES = 20_000_000
MAX_COORDINATE_MM = 100_000
