"""The stages: functions on text and Arrow batches, and the Beam transforms that wire them."""
