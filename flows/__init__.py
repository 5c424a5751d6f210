"""The command line, the Prefect flow, and starting Beam."""
