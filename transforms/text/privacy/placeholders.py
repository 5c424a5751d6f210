"""What stands in a text for each kind of personal data. Stored corpora have these."""

PLACEHOLDERS = {kind: f"[{kind.upper()}]" for kind in ("email", "phone", "iban", "card", "ip")}
