"""Runs under Prefect. Call `set_environment` before importing a module that imports Prefect."""

import os

_NO_ANALYTICS = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
_DEFAULTS = {
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # The terminal shows our progress and our errors; the server still gets Prefect's log.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


def set_environment() -> None:
    """Turn off Prefect's analytics and its log on the terminal. It reads these on import."""
    os.environ.update(_DEFAULTS | dict(os.environ) | _NO_ANALYTICS)
