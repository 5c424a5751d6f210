"""The temporary files through which the stages of a run hand over data."""
