import gzip

import pytest

from worldview_core.errors import InvalidInputError, TooLargeError

HEADER = "question,answer\r\n"
PLAIN = "What is a good life?,Plato wrote that it is the examined one.\r\n"
GERMAN = (
    "Für die Älteren zu sorgen, gehört in vielen Ländern zu den größten Pflichten. "
    "Die Menschen können sich nicht über die Gründe einigen, aber sie müssen es auch nicht."
)
FRENCH = (
    "La sagesse des aînés est une richesse. Les sociétés modernes ont déjà oublié ce qui était très "
    "précieux à leurs pères, et les générations présentes le découvrent."
)


@pytest.mark.parametrize("above", [0, 30])
@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        *(("Māori نعم 😀", each) for each in ("utf-8", "utf-8-sig", "utf-16")),
        *((each, "utf-8") for each in ("BMé", "Ã©", "\x1b$B \x01\x02 é", "<meta charset=koi8-r> é")),
        ("孔子は言いました", "cp932"),
    ],
)
def test_a_few_letters_among_ascii_come_through_as_written(said, answer, encoding, above):
    assert said(f"{HEADER}{PLAIN * above}Why?,{answer}\r\n".encode(encoding))[-1] == ("Why?", answer)


@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        (GERMAN, "cp1252"),
        (FRENCH, "cp1252"),
        ("قال الغزالي إن العلم نور وإن بر الوالدين من أعظم الأعمال", "cp1256"),
        ("Толстой писал, что уважение к старшим есть основа семьи.", "cp1251"),
    ],
    ids=["German", "French", "Arabic", "Russian"],
)
def test_a_code_page_is_read_though_the_file_opens_in_english(taken, answer, encoding):
    content = HEADER + f"Why?,{'Plato wrote. ' * 2000}\r\n" * 10 + f'Who?,"{answer}"\r\n'
    rows, report = taken(gzip.compress(content.encode(encoding)))
    assert (rows[-1].answer, report.encoding, report.doubts[0].rows) == (answer, encoding, ["line 12"])


@pytest.mark.parametrize("opening", [PLAIN, "Why?,It’s what the elders of the village would have said.\r\n"])
@pytest.mark.parametrize("before", ["", "It is said in the old books that the word for this is "])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((each, "cp1252") for each in ("“So” – they say…", "naïve", "Raúl", "¿Qué? Mañana", "£5 ½", "è")),
        ("La città è più bella perché la libertà è una virtù. Così è e ciò è già noto.", "cp1252"),
        *(("القرآن", "cp1256"), ("Łódź", "cp1250"), ("Erdoğan", "cp1254"), ("שלום", "cp1255")),
        *(("孔子", "gb18030"), ("禅", "cp932"), ("Толстой", "cp1251")),
    ],
)
def test_a_few_letters_of_a_code_page_are_read_rightly_or_not_at_all(said, opening, before, word, encoding):
    content = f"{HEADER}{opening * 40}Why?,{before}{word}\r\n".encode(encoding)
    try:
        outcome = said(content)[-1][1]
    except InvalidInputError as error:
        outcome = str(error)
    assert outcome == before + word or "`--encoding`" in outcome


def test_utf_16_is_not_cut_where_a_letter_has_the_byte_of_a_line_end(said):
    assert said(f"{HEADER}{PLAIN}Why?,上 ਸਤਿ 😊\r\n".encode("utf-16"))[-1] == ("Why?", "上 ਸਤਿ 😊")


def test_an_encoding_that_is_named_is_no_guess(taken):
    rows, report = taken(f"{HEADER}Proč?,Příliš žluťoučký".encode("cp1250"), encoding="Windows-1250")
    assert (rows[0].answer, report.doubts) == ("Příliš žluťoučký", [])


def test_utf_8_with_a_stray_byte_is_refused_and_once_named_by_line(taken):
    content = (HEADER + "Why?,It’s so\n" * 2).encode() + b"Who?,Jos\xe9 did\n"
    with pytest.raises(InvalidInputError, match=r"its encoding is not certain.*`--encoding`"):
        taken(content)
    with pytest.raises(InvalidInputError, match="line 4: this is not UTF-8"):
        taken(content, encoding="utf-8")


def test_arabic_from_windows_is_arabic(said):
    asked = "ما الحياة الطيبة؟", "قال الغزالي إن العلم نور"
    assert said(f"{HEADER}{PLAIN}{','.join(asked)}\r\n".encode("cp1256"))[-1] == asked


def test_past_the_opening_utf_8_is_read_and_a_code_page_must_be_named(said):
    content = HEADER + f"Why?,{'Plato wrote. ' * 7000}\r\n" * 50 + "Who?,José\r\n"
    assert said(content)[-1] == said(content.encode("cp1252"), encoding="cp1252")[-1] == ("Who?", "José")
    with pytest.raises(InvalidInputError, match=r"line 52: this is not UTF-8.* `--encoding`"):
        said(content.encode("cp1252"))


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13"])
def test_an_unknown_encoding_is_refused(taken, encoding):
    with pytest.raises(InvalidInputError, match="not a known encoding"):
        taken(HEADER, encoding=encoding)


def test_a_file_that_inflates_past_all_reason_is_refused(taken):
    with pytest.raises(TooLargeError, match="500 times its size"):
        taken(gzip.compress(b"\n" * 20_000_000))


def test_a_nul_in_a_cell_is_named(taken):
    with pytest.raises(InvalidInputError, match=r"line 3: .* holds a NUL"):
        taken(f"{HEADER}{PLAIN}Why?,So\x00\r\n")


def test_a_format_that_is_not_read_is_named(taken):
    with pytest.raises(InvalidInputError, match="cannot be read as a workbook"):
        taken(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100))
