"""Options that take several values, so that `--on *.txt` works."""

from typing import Any

from typer.core import TyperCommand


class ListOptions(TyperCommand):
    """An option whose metavar ends in `...` takes all the values up to the next option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = [each for each in self.params if each.multiple and "..." in (each.metavar or "")]
        repeatable = {name for each in lists for name in each.opts}
        spelled: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-") and argument != "-":
                name = argument.partition("=")[0]
                option = name if name in repeatable else None
            elif option and spelled[-1] != option:
                spelled.append(option)
            spelled.append(argument)
        return super().parse_args(ctx, spelled)
