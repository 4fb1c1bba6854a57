"""DICOM CT series and segmentations. Only a query that is given DICOM imports this."""
