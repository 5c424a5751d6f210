"""A function for each section of the report, which gives its blocks, or none to leave it out."""
