"""Local markers in the languages other than English, by each one's `markers.toml`."""
