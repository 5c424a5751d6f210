"""The command line, the Prefect flow, and starting Beam. `build` is public; the rest is not."""

from newsmill.flows.building import build

__all__ = ["build"]
