"""How sources are read."""

from newsmill.transforms.settings.section import Section, Share


class SourceSettings(Section):
    max_malformed_share: Share = 0.01
