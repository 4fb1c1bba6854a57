"""Results as text, JSON, CSV, HTML and DICOM."""
