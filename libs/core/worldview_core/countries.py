"""Placeholder."""

COUNTRIES: tuple[str, ...] = ("GB", "US")
