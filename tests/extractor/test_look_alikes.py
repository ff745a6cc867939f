from pathlib import Path

import pytest

from worldview_extractor.builtin import load_extractor
from worldview_runtime.settings import DEFAULT_ENCODER

LINES = Path(__file__).with_name("look_alikes.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" | ") for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize(("cultures", "text"), CASES)
def test_a_text_refers_to_the_cultures_that_it_means(cultures: str, text: str) -> None:
    found = {reference.culture for reference in load_extractor(DEFAULT_ENCODER).extract(text)}
    assert found == set(cultures.split(",")) - {"none"}
