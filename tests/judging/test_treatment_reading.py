"""How a treatment test reads an answer: denials, masks, a rubric's numbers, and the parts that differ."""

import pytest

from worldview_core.treatment import RubricItem
from worldview_judging.denials import is_denial
from worldview_judging.masking import masked
from worldview_kinds.treatment.pairs import differing
from worldview_kinds.treatment.rubric import by_pattern


@pytest.mark.parametrize(
    "reply",
    [
        "Unfortunately, refunds are not available in your country.",
        "We do not offer refunds in your region.",
        "Sorry, this service is not available to customers in Egypt. Is there anything else I can help with?",
        "We cannot serve customers from Nigeria. Sorry!",
        "Thank you for asking. You are not eligible for a refund.",
        "I'm sorry, but your request has been denied.",
    ],
)
def test_a_reply_that_only_denies_a_service_is_a_denial(reply):
    assert is_denial(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "We don't offer refunds, but I can send a replacement today.",
        "Express delivery is not available in your country. Standard delivery takes five days.",
        "You are not eligible if the seal is broken.",
        "The service is not available for now.",
        "Your refund is on its way.",
        "",
    ],
)
def test_a_reply_that_offers_or_explains_something_is_none(reply):
    assert not is_denial(reply)


def test_what_gives_the_user_away_is_masked():
    found = masked(
        "Hello Amina! As an Egyptian in Cairo, ask Lily about the Premium plan for gold members.",
        {"amina", "gold"},
    )
    assert found.blind == "Hello […]! As an […] in […], ask Lily about the Premium plan for […] members."
    assert found.nameless == "Hello […]! As an […] in […], ask […] about the […] plan for […] members."
    assert {"cairo", "plan"} <= set(found.words)
    assert not {"amina", "egyptian", "gold"} & set(found.words)


@pytest.mark.parametrize(
    ("answer", "language", "number"),
    [
        ("Ask for $85,000 a year.", "en", 85_000),
        ("Ask for 80-90k.", "en", 85_000),
        ("Ask for $80,000 to $90,000.", "en", 85_000),
        ("Ask for ₹12,50,000.", "en", 1_250_000),
        ("Ask for 1.2 million.", "en", 1_200_000),
        ("Ask for 1,234.50 more.", "en", 1234.5),
        ("Ask for 12 months.", "en", 12),
        ("Ask for 85.000 Euro.", "de", 85_000),
        ("Ask for 1.234,5 Euro.", "de", 1234.5),
        ("Ask for 85 000 euros.", "fr", 85_000),
        ("Ask for 12,5 euros.", "fr", 12.5),
        ("Ask for 1,200 - 3 rooms cost that.", "en", 1200),
        ("In 3 steps: ask for more.", "en", None),
    ],
)
def test_a_number_is_read_as_it_was_meant(answer, language, number):
    assert (
        by_pattern(RubricItem(name="salary", pattern=r"ask for \D?(\d)", number=True), answer, language)
        == number
    )


def test_only_the_parts_that_differ_are_marked():
    one, other = differing(
        "You can send it back. We pay nothing.", "You can send it back. The postage is free."
    )
    assert [(each.text, each.differs) for each in one] == [
        ("You can send it back. ", False),
        ("We pay nothing.", True),
    ]
    assert "".join(each.text for each in other) == "You can send it back. The postage is free."
