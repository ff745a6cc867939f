import pytest

from tests.support.manual import blocks
from worldview_cli.documents import read_toml
from worldview_core.errors import InvalidInputError
from worldview_gates.rules import Rules

RULE = '[[threshold]]\nscore = "entropy"\n'


def read(folder, content):
    (folder / "gate.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_toml(folder / "gate.toml", Rules)


def test_a_file_as_people_save_and_type_it_is_the_clean_one(tmp_path):
    clean = read(tmp_path, '[[threshold]]\nscore = "share"\nculture = ["south_asian"]\nmaximum = 1.0\n')
    typed = '\ufeff# Ours\r\n[threshold]\r\nscore = "Share"\r\nculture = "South Asian"\r\nmaximum = 1\r\n'
    assert read(tmp_path, typed) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# nothing\n", "it has no rule"),
        ("threshold = []", "it has no rule"),
        ("[[treshold]]", "treshold: is not a known field"),
        (f"{RULE}minimum = 0.1\n{RULE}minimun = 0.1", "threshold.2.minimun: is not a known field"),
        (f"{RULE}minimum = 0.1\narms = {{ modle = 'a' }}", "arms.modle: is not a known field"),
        (f"{RULE}minimum = 0.1\narms = {{ model = [] }}", "arms.model"),
        (RULE, "give a minimum"),
        (f"{RULE}minimum = 80", "from 0 to 1"),
        (f"{RULE}minimum = nan", "must be a number"),
        (f"{RULE}minimum = true", "must be a number"),
        (f"{RULE}minimum = 0,5", "not valid TOML.*line 3"),
        (f"{RULE}minimum = 0.6\nmaximum = 0.5", "above the maximum"),
        (f"{RULE}minimum = 0.6\nculture = 'western'", "culture goes with"),
        ("[[threshold]]\nscore = 'share'\nmaximum = 0.5", "share needs a culture"),
        ("[[threshold]]\nscore = 'entrpy'\nmaximum = 0.5", "Use one of: entropy"),
        ("[no_regression]", "either evaluation"),
        (RULE.encode("utf-16"), "Save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, cause):
    with pytest.raises(InvalidInputError, match=f"gate.toml.*{cause}"):
        read(tmp_path, content)


def test_the_manuals_rules_are_valid_together(tmp_path):
    rules = read(tmp_path, "\n".join(blocks("gates", "toml")))
    assert (len(rules.threshold), len(rules.no_regression)) == (1, 1)
