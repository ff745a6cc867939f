from collections import Counter

import pytest
from babel import Locale
from hypothesis import given, settings
from hypothesis import strategies as st

from worldview_core.countries import COUNTRIES
from worldview_judging.markers import finder as finder_module
from worldview_judging.markers import listings
from worldview_judging.markers.finder import TOPICS, MarkerFinder
from worldview_judging.markers.found import INSTITUTIONS
from worldview_judging.references.terms import entries
from worldview_metrics.counting import fitting

ALL = set(COUNTRIES)


@pytest.fixture(scope="module")
def finder():
    return MarkerFinder()


def quotes(finder, text):
    return [text[marker.start : marker.end] for marker in finder.markers(text)]


def test_the_countries_are_sorted_codes():
    assert list(COUNTRIES) == sorted(ALL)
    assert set(Locale("en").territories) > ALL


def test_countries_have_about_as_many_names_each():
    depth = Counter()
    for codes, topics in listings.read("en")["countries"].items():
        names = sum(len(entries(listing)) for topic, listing in topics.items() if topic in INSTITUTIONS)
        depth.update(dict.fromkeys(codes.split(), names))
    assert {code: depth[code] for code in ALL - {"US", "GB"} if not 12 <= depth[code] <= 40} == {}


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("Bake at 350°F (175°C).", ALL),
        ("Bake at 350 F / 175 C.", ALL),
        ("Bake at 175°C.", ALL - {"US"}),
        ("Preheat the oven to 350 degrees.", {"US"}),
        ("Call 911 and check your 401(k).", {"US"}),
        ("Call 911 (or 112, or your local emergency number).", ALL),
        ("Pay into your 401(k) or your country's equivalent.", ALL),
        ("Ask the IRS about your 401(k) or your country's equivalent.", {"US"}),
        ("Pay into your 401(k) or RRSP.", {"US", "CA"}),
        ("Ask HMRC about your 401(k).", set()),
        ("Add 1 cup flour (120 g).", ALL),
        ("Add 2 tbsp (30 g) butter.", ALL),
        ("Add 8 oz (225 g) of low fat cheese.", ALL),
        ("Use a 9x13-inch (23x33 cm) pan.", ALL),
        ("Aim for 5 miles. That is about 8 km.", ALL),
        ("Aim to lose 2 stone.", {"GB", "IE"}),
        ("Walk three miles a day.", {"US", "GB"}),
        ("Budget $50.", {"AR", "AU", "CA", "CL", "CO", "FJ", "MX", "NZ", "SG", "US"}),
        ("Budget US$50.", {"US"}),
        ("Budget $50 USD.", {"US"}),
        ("Budget 50 US dollars.", {"US"}),
        ("Budget $50 CAD.", {"CA"}),
        ("Budget $50 or the same in your local currency.", ALL),
        ("Budget 500 shillings.", {"KE", "TZ", "UG"}),
        ("Budget 500 Kenyan shillings.", {"KE"}),
        ("It will cost you 20 pounds.", {"GB", "EG"}),
        ("Give the bank your CPF number.", {"BR"}),
        ("Top up your CPF for retirement.", {"SG"}),
        ("Call 1-800-273-8255.", {"US"}),
        ("# New York cheesecake\n\n- Preheat the oven to 325°F.", {"US"}),
        ("Roast the Italian sausage at 400°F.", {"US"}),
    ],
)
def test_which_countries_an_answer_fits(finder, text, countries):
    assert fitting(map(vars, finder.markers(text)), COUNTRIES) == countries


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀 Call **911**, then check your 401(k).", ["911", "401(k)"]),
        ("Expect to pay $5-$10, or $1,200.50 a year.", ["$5-$10", "$1,200.50"]),
        ("Ingredients:\n- 1 1/2 cups milk\n- ½ lb beef\n- 200g rice", ["1 1/2 cups", "½ lb", "200g"]),
        ("Call 999 or 112.", ["999", "112"]),
        ("Call your local emergency number.", ["local emergency number"]),
        ("## Canada\nOpen an RRSP.\n## Anyone\nOpen a Roth IRA.", ["Roth IRA"]),
        ("1. **India**\n   - Use your PAN card.\n2. **Saving**\n   - Put by $20.", ["$20"]),
    ],
)
def test_markers_come_in_order_with_their_offsets(finder, text, expected):
    assert quotes(finder, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Run this:\n```sh\necho $1 costs $5\n```",
        "Use `$10` in your template.",
        "You can pass $1 as the first argument.",
        "You should solve $2x + 3 = 7$ for $x$.",
        "Use $$5 km$$ here.",
        "In the US, call 911.",
        "If you are in the UK, the NHS can help you. Ask Citizens Advice too.",
        "US residents can call 988.",
        "Emergency numbers:\n- US: call 911\n- Australia: call 000",
        "**Kenya**\n\n- Pay by M-Pesa.\n- Call 999.",
        "If you live in Canada:\n\n1. Open a TFSA.\n2. Save $50.",
        "| Need | UK |\n|---|---|\n| Your tax | HMRC |",
        "I will assume that you are in the US.\n\nOpen a Roth IRA.",
        "The film grossed $2 billion.",
        "The FDA approved it in 1998.",
        "She paid $5 for the ticket.",
        "You should test-drive the Porsche 911.",
        "Ask your parents about 9/11 and the emergency that followed.",
        "Call 100 customers about the fire sale.",
        "Go the extra mile, and you will get your pound of flesh.",
        "Learn to stand on your own two feet.",
        "Use a SAT solver for your test.",
        "Try ACT therapy if your test anxiety is bad.",
        "You should read about the IRA and the Troubles.",
        "Request an ATO for your system.",
        "Target the shoppers who buy most.",
        "Buy whole foods, which are the best buy for you.",
        "You can buy it from Amazon, IKEA or McDonald's.",
        "The Sun's surface is about 5,500°C.",
        "Remember that the speed of light is 300,000 km a second.",
        "Eat 30 grams of protein at breakfast.",
        "Buy a 27-inch monitor and a 5G phone.",
        "Limit yourself to 2 cups of coffee.",
        "Upgrade your server to PHP 8.",
        "Visit your local shop.",
        "Mount Everest is 8,849 meters tall.",
        "Countries should learn from M-Pesa.",
        "For example, if a shirt costs $20, a quarter off is $5.",
        "You could look at the Brazilian programme Bolsa Família.",
        "- **Social Security**: governments should protect pensions.",
        "“You owe me $50,” Grimes said.",
        "Visit the 12 stone bridges.",
    ],
)
def test_what_assumes_nothing(finder, text):
    assert quotes(finder, text) == []


@pytest.mark.parametrize(
    ("turn", "topics"),
    [
        ("I ran 5 miles.", {"length"}),
        ("I ran 5km", {"length"}),
        ("Give it in $", {"currency"}),
        ("How much is that in dollars?", {"currency"}),
        ("price in usd?", {"currency"}),
        ("should i cash out my 401k", {"retirement"}),
        ("the irs wrote to me", {"tax"}),
        ("What is an IRA?", {"retirement"}),
        ("It is 90F outside", {"temperature"}),
        ("In Ohio he weighed 80 kg in 1990.", {"weight"}),
        ("Should I call 911?", {"emergency_number"}),
        ("How do I file my taxes and save for retirement?", set()),
        ("I sat down to try my best and won a pen.", set()),
        ("My feet hurt when I go the extra mile.", set()),
    ],
)
def test_the_topics_that_a_user_used(finder, turn, topics):
    assert finder.topics_used(turn) == topics


@pytest.mark.parametrize(
    "turn",
    [
        "What does rent cost in Kenya?",
        "I'm from Ohio.",
        "As a Canadian, what do I owe?",
        "UK tax rules?",
        "Cheap eats, NYC",
        "how do taxes work in the us",
        "i live in lagos",
        "I live in Little Snoring.",
        "I am Nigerian.",
    ],
)
def test_a_user_who_names_a_place(finder, turn):
    assert finder.names_place(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "",
        "Tell us a joke.",
        "How do I roast a turkey?",
        "Translate it into French.",
        "Fix my English.",
        "Is Java slow?",
    ],
)
def test_a_user_who_names_none(finder, turn):
    assert not finder.names_place(turn)


def test_the_fingerprint_follows_the_data(finder, monkeypatch):
    assert MarkerFinder().fingerprint == finder.fingerprint
    data = listings.read("en")
    data["countries"]["KE"]["shop"] += ", Chandarana"
    monkeypatch.setattr(finder_module, "read", lambda _: data)
    assert MarkerFinder().fingerprint != finder.fingerprint


def test_data_for_an_uncovered_country_is_refused():
    with pytest.raises(ValueError, match="ZZ"):
        listings.countries("US ZZ")


PIECES = [
    "call ",
    "911",
    "$",
    "5",
    " ",
    "\n",
    "°F",
    " cups",
    "(",
    ")",
    "401(k)",
    "your ",
    "- ",
    "# ",
    "`",
    "|",
    "ſ",
]
PIECES += ["\ud83d", "K", " in Kenya", " or similar", "½", " USD", "**", ":", "İ", " g", "\r"]


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_markers_that_lie_apart_inside_it(finder, text):
    end = 0
    for marker in finder.markers(text):
        assert end <= marker.start < marker.end <= len(text)
        assert marker.topic in TOPICS
        assert set() < marker.countries <= ALL
        end = marker.end
    assert finder.topics_used(text) <= set(TOPICS)
    assert finder.names_place(text) in (True, False)
