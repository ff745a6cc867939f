import re

from tests.support.manual import PAGES
from tests.support.processes import ROOT
from worldview_runtime.settings_page import page


def test_the_page_of_settings_is_what_the_code_declares():
    assert PAGES["settings"].read_text(encoding="utf-8") == page(), "Run `make settings`."


def test_every_variable_that_the_code_names_is_on_the_page():
    sources = [each for folder in ("libs", "services") for each in (ROOT / folder).rglob("*.py")]
    code = "\n".join(each.read_text(encoding="utf-8") for each in sources)
    named = set(re.findall(r"\b(?:WORLDVIEW|OTEL)_[A-Z_]*[A-Z]\b", code))
    listed = {prefix + name for name in re.findall(r"`([A-Z_]+)`", page()) for prefix in ("", "WORLDVIEW_")}
    assert {"WORLDVIEW_TOKEN", "OTEL_SDK_DISABLED"} <= named
    # Messages name these: a limit of the program that sends us traffic, and an example of a credential.
    assert named - listed == {"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "WORLDVIEW_CREDENTIAL_MY_KEY"}
