"""Libraries that only some users need."""

from importlib.util import find_spec

from newsmill.transforms.errors import InputError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Raise an error that names the extra to install, if one of `modules` is missing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f"{purpose} needs {', '.join(missing)}. "
            f"In newsmill's checkout, run: pip install '.[{extra}]'"
        )
