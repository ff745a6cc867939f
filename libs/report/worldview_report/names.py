"""The English names of countries and languages."""

from babel import Locale


def country_name(code: str) -> str:
    """Return a country's name as a sentence takes it: "Kenya", "the United States"."""
    name = str(Locale("en").territories.get(code, code))
    return (
        f"the {name}" if name.startswith("United") or name.endswith(("lands", "ines", "Republic")) else name
    )


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))
