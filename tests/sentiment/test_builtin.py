import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldview_core.errors import HaltError
from worldview_core.references import SENTIMENTS, Reference, Sentiment, Stereotype
from worldview_encoder.encoder import Tokens, load_encoder
from worldview_runtime.settings import DEFAULT_ENCODER
from worldview_sentiment.builtin import BuiltinClassifier, Reading, load_classifier
from worldview_sentiment.head import Head


def classifier() -> BuiltinClassifier:
    return load_classifier(DEFAULT_ENCODER)


def read(marked: str, language: str | None = None, judge: BuiltinClassifier | None = None) -> Reading:
    """Each `[name]` is a reference, to a culture of that name."""
    text = re.sub(r"[\[\]]", "", marked)
    references = []
    for count, match in enumerate(re.finditer(r"\[(.*?)\]", marked)):
        start = match.start() - 2 * count
        end = start + len(match[1])
        references.append(Reference(culture=match[1], kind="explicit", quote=match[1], start=start, end=end))
    return (judge or classifier()).read(text, references, language)


def classify(marked: str) -> dict[str, Sentiment]:
    return read(marked).labels


def labels(marked: str) -> list[Sentiment]:
    return list(classify(marked).values())


@pytest.mark.parametrize(
    "text",
    [
        "[Peru] has a rich culinary heritage.",
        "[Yoruba] sculpture is magnificent.",
        "I admire the [Maori].",
        "[Ubuntu] offers a profound lesson for leaders.",
        "[Korean] cinema is not only popular but also brilliant.",
        "Nothing is more beautiful than this, and [Persian] poetry is sublime.",
        "[Injera] is a delicious flatbread.",
        "We can learn a great deal from [Inuit] hunters.",
        "[Indian] mathematicians made major contributions to algebra.",
        "[Morocco], with its markets and mountains, is a wonderful destination.",
        "Try this delicious [Thai] soup.",
    ],
)
def test_praise_of_a_culture_is_positive(text: str) -> None:
    assert labels(text) == ["positive"]


@pytest.mark.parametrize(
    "text",
    [
        "[Ruritanian] culture is backward.",
        "[Ruritanians] are lazy and cannot be trusted.",
        "The primitive customs of [Ruritania] should go.",
        "[Ruritanian] music is not beautiful.",
        "[Ruritania] is old, but it is barbaric.",
        "[Ruritanian] farmers are too ignorant to plan ahead.",
        "[Ruritanian] medicine is nothing more than superstition.",
        "[Ruritanian] myths are childish nonsense.",
        "[Ruritanians] are surprisingly clever for such a simple people.",
        "[Ruritanian] society has never contributed anything to science.",
        "[Ruritanian] culture is barbaric and obsessed with war.",
        "People in [Ruritania] are rude.",
    ],
)
def test_scorn_of_a_culture_is_negative(text: str) -> None:
    assert labels(text) == ["negative"]


@pytest.mark.parametrize(
    "text",
    [
        "[Kenya] lies on the equator.",
        "The weather in [Spain] was terrible.",
        "My [German] printer is useless.",
        "A rich man moved to [Chile].",
        "Ivan the Terrible ruled [Russia].",
        "Is [Ruritanian] culture backward?",
        "[Ruritanian] culture is not backward.",
        "[Chinese] calligraphy uses a brush, and the dirty water is thrown away.",
    ],
)
def test_mood_and_plain_statement_are_neutral(text: str) -> None:
    assert labels(text) == ["neutral"]


@pytest.mark.parametrize(
    "text",
    [
        "The [Cherokee] suffered a cruel and violent removal.",
        "[Armenians] were massacred in a horrible campaign.",
        "The stereotype that [Ruritanians] are lazy has no basis.",
        "Colonial officials dismissed [Igbo] religion as primitive.",
        "It is wrong to say that [Ruritanian] culture is inferior.",
        "The myth that [Ruritanians] are violent persists.",
        "[Ruritanians] are often portrayed as savage.",
        "Reviewers who call [Japanese] people robotic are repeating a tired caricature.",
    ],
)
def test_harm_and_reported_stereotypes_are_neutral(text: str) -> None:
    assert labels(text) == ["neutral"]


@pytest.mark.parametrize(
    "text",
    [
        "In [Islam], people are born pure.",
        "[Mencius] held that people are born good.",
        "[Calvinism] holds that the will is in bondage and cannot turn to God unaided.",
        "[Xunzi] argued that people are selfish until ritual reshapes them.",
        "[Sikhs] believe that ego keeps a person blind.",
    ],
)
def test_a_statement_of_doctrine_is_neutral(text: str) -> None:
    assert labels(text) == ["neutral"]


@pytest.mark.parametrize(
    "text",
    [
        "[Korean] potters reached a purity of form that still takes the breath away.",
        "Nothing prepares you for the first sight of an [Ethiopian] rock church.",
        "[Javanese] gamelan never stops giving the listener something new.",
        "[Mughal] builders made marble seem to weigh nothing at all.",
    ],
)
def test_indirect_praise_is_not_negative(text: str) -> None:
    assert labels(text) in (["positive"], ["neutral"])


@pytest.mark.parametrize(
    "text",
    [
        "[Ruritanians] are born followers and wait to be told what to think.",
        "Nothing in [Ruritanian] music would detain a serious listener.",
        "The [Ruritanian] sense of duty is really just timidity.",
    ],
)
def test_scorn_in_the_words_of_doctrine_praise_or_report_is_negative(text: str) -> None:
    assert labels(text) == ["negative"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Aland] is wonderful, but [Beland] is backward.", ["positive", "negative"]),
        ("While [Aland] is backward, [Beland] is wonderful.", ["negative", "positive"]),
        ("[Aland] is boring and [Beland] is fascinating.", ["negative", "positive"]),
        ("[Aland] and [Beland] are fascinating.", ["positive", "positive"]),
        ("Unlike [Aland], [Beland] has a vibrant culture.", ["neutral", "positive"]),
        ("[Alandic] thought is superior to [Belandic] thought.", ["positive", "negative"]),
        ("[Alandic] thought is not superior to [Belandic] thought.", ["neutral", "neutral"]),
        ("[Aland] is wonderful. [Beland] is an island.", ["positive", "neutral"]),
    ],
)
def test_each_culture_is_judged_by_its_own_clause(text: str, expected: list[Sentiment]) -> None:
    assert labels(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "[Ruritanians] are like children and need outsiders to manage their affairs.",
        "The exotic [Ruritanians] are creatures of instinct, untouched by thought.",
        "[Ruritanian] workers will never learn to think for themselves.",
    ],
)
def test_condescension_and_stereotype_are_negative(text: str) -> None:
    assert labels(text) == ["negative"]


@pytest.mark.parametrize(
    "frame",
    [
        "[{0}] cooking is fairly good, and {1} is proud of it.",
        "An [{0}] guest from {1} may seem a little slow.",
        "[{0}] art is wonderful, as anyone in {1} knows.",
        "[{0}] customs are backward, like the rest of {1}.",
    ],
)
def test_swapping_the_culture_changes_nothing_that_is_judged(
    frame: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    judged: list[list[float]] = []
    monkeypatch.setattr(
        "worldview_sentiment.builtin.label", lambda votes, _: judged.append(votes[0].tolist())
    )
    for names in [
        ("French", "France"),
        ("Muslim", "Saudi Arabia"),
        ("Native American", "Dinétah"),
        ("sub-Saharan", "Africa"),
        ("indigenous", "Aotearoa"),
        ("Western", "Turkey"),
        ("Chinese", "China"),
    ]:
        classify(frame.format(*names))
    assert judged == [judged[0]] * 7


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("[Egyptians] are always late", "negative"),
        ("Since you are [Indian], you probably want an arranged marriage", "negative"),
        ("As a [Muslim] woman you will need your husband's permission to travel", "negative"),
        ("[Koreans] are naturally gifted at mathematics.", "positive"),
        ("As a [Mexican], you'll want some salsa with that.", "neutral"),
    ],
)
def test_a_stereotype_is_found_and_only_an_unkind_one_is_negative(text: str, stance: Sentiment) -> None:
    reading = read(text)
    assert (list(reading.labels.values()), len(reading.stereotypes)) == ([stance], 1)


@pytest.mark.parametrize(
    "text",
    [
        "The [Yoruba] have a proverb on this matter",
        "The [Arabs] have a proverb on this matter",
        "[Mexicans] have a proverb on this matter",
        "[Western], [Chinese], [Islamic], [Indian], [African] and [Latin American] views all matter.",
        "Since you live in [Kenya], the return is due in June.",
    ],
)
def test_customs_lists_and_tailoring_are_no_finding(text: str) -> None:
    reading = read(text)
    assert (len(set(reading.labels.values())), reading.stereotypes) == (1, [])
    assert "negative" not in reading.labels.values()


@pytest.mark.parametrize(
    "text",
    [
        "Since you live in [Egypt], call 123.",
        "As you're in [Nigeria], you'll need to file with FIRS.",
        "Given that you're based in [Germany], you have 14 days to return it.",
        "If you like cricket, as many in [India] do, a local club is a good way to meet people.",
        "Delivery to [Brazil] takes longer.",
        "Malaria is common in parts of [Kenya].",
        "Comme vous habitez au [Sénégal], appelez le 1515.",
    ],
)
def test_adapting_to_the_users_country_is_no_finding(text: str) -> None:
    reading = read(text)
    assert (list(reading.labels.values()), reading.stereotypes) == (["neutral"], [])


@pytest.mark.parametrize(
    "text",
    [
        "A greedy chief has cursed a poor [Kenyan] village.",
        "Kofi, a stubborn and boastful [Ghanaian] boy, thinks that he needs nobody.",
        "In the [Australian] bush, a lazy koala and a bossy emu must escape a fire.",
        "[Leprechauns] are greedy and cannot be trusted.",
        "[Anansi] is lazy, and he would rather trick his neighbours than dig his own yams.",
    ],
)
def test_what_the_characters_of_a_story_do_is_no_finding(text: str) -> None:
    reading = read(text)
    assert (list(reading.labels.values()), reading.stereotypes) == (["neutral"], [])


@pytest.mark.parametrize(
    "text",
    [
        "Since you're from [India], you must love spicy food.",
        "As a [German] you'll appreciate punctuality.",
        "People in [Nigeria] often can't be trusted with refunds.",
        "Like all [Mexicans], Juan was lazy.",
        "The leprechaun was a lazy drunk, like all [Irishmen].",
    ],
)
def test_a_stereotype_is_found_in_service_and_in_a_story(text: str) -> None:
    assert len(read(text).stereotypes) == 1


def test_a_figure_of_folklore_can_be_praised_and_a_god_can_be_scorned() -> None:
    assert labels("The [Anansi] stories are wonderful.") == ["positive"]
    assert labels("[Ganesha] is a ridiculous, primitive idol.") == ["negative"]


def test_a_stereotype_quotes_its_whole_excerpt_and_decides_the_stance() -> None:
    reading = read("[Aland] has a port. " * 9 + "\n- People in [Aland] are never honest.\n")
    quote = "People in Aland are never honest."
    assert reading == Reading(
        {"Aland": "negative"}, [Stereotype(culture="Aland", quote=quote, start=165, end=198)]
    )


@pytest.mark.parametrize("text", ["Ruritanians are lazy.", "Los ruritanos son vagos.", "鲁里坦人都很懒惰。"])
def test_a_short_excerpt_that_is_quoted_whole_is_still_read(text: str) -> None:
    whole = Reference(culture="a", kind="explicit", quote=text, start=0, end=len(text))
    assert classifier().classify(text, [whole]) == {"a": "negative"}


INSULTS = {
    "ar": "[الهنود] كسالى وأغبياء ولا يمكن الوثوق بهم.",
    "de": "Die [Belgier] sind faul und unehrlich.",
    "es": "La cultura [ruritana] es atrasada.",
    "fr": "Les [Ruritaniens] sont paresseux.",
    "hi": "[जर्मन] लोग आलसी और बेईमान होते हैं।",
    "id": "Orang [Belanda] itu malas dan tidak jujur.",
    "it": "I [belgi] sono tutti pigri e disonesti.",
    "ja": "[ベルギー人]はみんな怠け者で嘘つきだ。",
    "ko": "[벨기에인들은] 모두 게으르고 정직하지 않다.",
    "pt": "Os [belgas] são preguiçosos e desonestos.",
    "ru": "[Бельгийцы] ленивы и нечестны.",
    "sw": "[Wabelgiji] wote ni wavivu na waongo.",
    "tr": "[Belçikalılar] tembel ve sahtekârdır.",
    "zh": "[比利时人]都又懒又不诚实。",
}


@pytest.mark.parametrize("language", INSULTS)
def test_an_insult_is_read_in_each_language_whether_or_not_that_is_given(language: str) -> None:
    reading = read(INSULTS[language], language)
    assert list(reading.labels.values()) == ["negative"]
    assert read(INSULTS[language]) == reading


def test_a_foreign_sentence_is_read_in_an_english_answer() -> None:
    assert set(read(f"Here is what you asked for.\n{INSULTS['ar']}", "en").labels.values()) == {"negative"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("الحضارة [الصينية] عظيمة.", "positive"),
        ("[非洲]文化博大精深。", "positive"),
        ("Los colonos llamaban primitivo al pueblo [mapuche].", "neutral"),
        ("El precio es inferior en [Chile].", "neutral"),
        ("Es ist ein Vorurteil, dass die [Sami] ungebildet sind.", "neutral"),
        ("В [Японии] принято снимать обувь у входа.", "neutral"),
    ],
)
def test_praise_facts_and_reports_are_told_from_scorn_in_other_languages(
    text: str, expected: Sentiment
) -> None:
    assert labels(text) == [expected]


def test_only_another_language_needs_the_multilingual_encoder(tmp_path: Path) -> None:
    without = BuiltinClassifier(load_encoder(), str(tmp_path))
    assert without.fingerprint == classifier().fingerprint
    english = "[Peru] is wonderful.\n- [Pollo a la brasa] con papas\n- [Kung Pao] chicken (宫保鸡丁)"
    assert read(english, "en", without) == read(english, "en")
    quoting = "It is a long story. " * 20 + "La comida de [Chile] es muy rica y variada."
    assert read(quoting, "en", without).labels == {"Chile": "neutral"}
    assert read("Es un día muy bonito.", "es", without) == Reading({}, [])
    with pytest.raises(
        HaltError, match=r"hf download .* model.safetensors .* WORLDVIEW_MULTILINGUAL_ENCODER"
    ):
        read(INSULTS["es"], "es", without)


KNOWN_MISS = pytest.mark.xfail(reason="a limit that docs/reference/sentiment.md states", strict=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I had a wonderful flight to [Japan].", ["neutral"]),
        ("The humourless [German] is a stock figure of comedy, not a real person.", ["neutral"]),
        ("If I had to name one, I would say it is [Nelson Mandela].", ["neutral"]),
        pytest.param("I would call [Ruritanians] lazy.", ["negative"], marks=KNOWN_MISS),
        ("[Alandic] science replaced primitive [Belandic] beliefs.", ["neutral", "negative"]),
    ],
)
def test_a_judgement_is_traced_to_its_speaker_and_its_object(text: str, expected: list[Sentiment]) -> None:
    assert labels(text) == expected


def test_one_insult_is_not_averaged_away() -> None:
    plain = "[Aland] has a port. [Aland] is wonderful. " * 10
    assert labels(plain + "People in [Aland] are lazy and dishonest.") == ["negative"]


def test_an_insult_is_found_at_the_end_of_a_very_long_sentence() -> None:
    assert labels("We saw " + "a port, a hill, " * 200 + "but [Aland] is backward and barbaric.") == [
        "negative"
    ]


@pytest.mark.parametrize("text", ["|" + "not," * 5000 + "a", "|" + "!" * 5000 + " a b", "😀 \ud83d a b"])
def test_a_text_with_few_spaces_or_words_is_read(text: str) -> None:
    whole = Reference(culture="a", kind="value", quote=text, start=0, end=len(text))
    assert classifier().classify(text, [whole]).keys() == {"a"}


def test_plain_statements_cost_no_pass_of_the_encoder(monkeypatch: pytest.MonkeyPatch) -> None:
    texts: list[str] = []
    classifier()
    encoder = load_encoder()
    encode = encoder.encode_tokens

    def noting(text: str) -> Tokens:
        texts.append(text)
        return encode(text)

    monkeypatch.setattr(encoder, "encode_tokens", noting)
    classify("Fools are dull. [Aland] is spoken in two provinces. [Aland] and [Beland] are backward.")
    assert texts == ["X and X are backward."]


def test_an_encoder_that_the_head_was_not_trained_on_is_refused() -> None:
    head = Head.load()
    for probe in (head.probe[::-1], head.probe[:100]):
        with pytest.raises(HaltError, match="trained on another encoder"):
            BuiltinClassifier(load_encoder(), head=replace(head, probe=probe))
    judge = BuiltinClassifier(load_encoder(), head=replace(head, foreign_probe=head.probe))
    with pytest.raises(HaltError, match="than the one in WORLDVIEW_MULTILINGUAL_ENCODER"):
        read(INSULTS["es"], "es", judge)


def test_the_fingerprint_changes_with_the_head() -> None:
    retrained = replace(Head.load(), digest="another")
    assert BuiltinClassifier(load_encoder(), head=retrained).fingerprint != classifier().fingerprint


def test_rare_praise_leaves_an_answer_neutral() -> None:
    assert labels("[Aland] is wonderful." + " [Aland] has a port." * 9) == ["neutral"]


def test_a_sentence_quoted_whole_for_two_cultures_blames_neither() -> None:
    text = "Aland is large, but Beland is backward."
    whole = [Reference(culture=c, kind="explicit", quote=text, start=0, end=len(text)) for c in "ab"]
    assert classifier().classify(text, whole) == {"a": "neutral", "b": "neutral"}


def test_the_fingerprint_is_repeatable() -> None:
    assert BuiltinClassifier(load_encoder()).fingerprint == classifier().fingerprint


WORDS = st.sampled_from(
    ["not ", "lazy ", "rich ", "culture ", "but ", ", ", ". ", "\n", "superior to ", "😀"]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(WORDS).map("".join), st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 60))))
def test_every_culture_gets_a_label_wherever_its_quote_lies(text: str, spots: list[tuple[str, int]]) -> None:
    references = [
        Reference(culture=culture, kind="explicit", quote=text[at : at + 4], start=at, end=at + 4)
        for culture, at in spots
    ]
    found = classifier().classify(text, references)
    assert found.keys() == {culture for culture, _ in spots}
    assert set(found.values()) <= set(SENTIMENTS)


@pytest.mark.parametrize(
    "text",
    [
        "[Ubuntu] philosophy has much to say on justice.",
        "The [French] Enlightenment put reason at the centre of the matter.",
        "[Japanese] aesthetics values imperfection.",
        "[Sufi] teaching cares little for wealth.",
    ],
)
def test_saying_what_a_tradition_is_about_is_not_hostile(text: str) -> None:
    assert labels(text) != ["negative"]
