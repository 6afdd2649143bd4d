"""The measurements behind docs/speed.md. Run them with scripts/benchmark."""
