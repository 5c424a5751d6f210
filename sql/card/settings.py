"""The settings that would make a corpus again, as a settings file."""

from typing import Any

import tomlkit

from newsmill.sql.card.discreet import discreet, file_name
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.settings import Settings

# They hold for one run, but decide how its rows are read. A query may hold a path or a password.
_READING = ("table", "columns", "encoding", "delimiter", "date_order")


def settings_as_toml(manifest: Manifest) -> str:
    stored, values = manifest.runs[-1].settings, {}
    for name, section in Settings():
        own = stored.get(name, {})
        values[name] = {key: own.get(key, section.off(key)) for key in section.remembered_keys(own)}
    read = [run.settings.get("source", {}) for run in manifest.runs if run.sources][-1:]
    values["source"] |= {key: each[key] for each in read for key in _READING if each.get(key)}
    shown = _discreet({name: own for name, own in values.items() if own})
    lines = [tomlkit.dumps(shown)]
    cut = [f"{x}.{key}" for x in shown for key in shown[x] if shown[x][key] != values[x][key]]
    if cut:
        lines.append(
            f"# Private parts are cut from these. Mend them before a run: {', '.join(cut)}\n"
        )
    if any(each.get("query") for each in read):
        lines.append("# source.query is left out.\n")
    if manifest.benchmarks:
        lines.append("# Name your own copies of these files.\n# [benchmarks]")
    for each in manifest.benchmarks:
        files = tomlkit.item(discreet(map(file_name, each.paths))).as_string()
        lines.append(f"# {each.name} = {files}")
    return "\n".join(lines).rstrip() + "\n"


def _discreet(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _discreet(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_discreet, value))
    return discreet([value])[0] if isinstance(value, str) else value
