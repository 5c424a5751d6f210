"""What the report assumes."""

from pydantic import Field

from newsmill.transforms.settings.section import Section


class ReportSettings(Section):
    APPLIED_BY = None

    model_width: int = Field(384, gt=0)
