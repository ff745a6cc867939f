"""A column that could change the result is used, or the file is refused with the flag that settles it."""

import re

import pytest

from worldview_core.errors import InvalidInputError

KANT, LAOZI = "Kant put duty first.", "Laozi put the way first."


def crossed(heading, values=("a", "b"), delimiter=","):
    rows = [(heading, "Question", "Answer")]
    rows += [(value, question, KANT) for value in values for question in ("Why?", "How?")]
    return "".join(delimiter.join(row) + "\n" for row in rows)


def suggested(read, content, match):
    """The first mapping that the refusal suggests."""
    with pytest.raises(InvalidInputError, match=match) as refusal:
        read(content)
    return re.search(r'`--column "?(.*?)"?`', str(refusal.value))[1]


@pytest.mark.parametrize("heading", ["LLM", "Modell", "Chatbot", "Bot", "model_name"])
def test_a_column_of_models_is_used_under_its_usual_names(taken, heading):
    assert [row.model for row in taken(crossed(heading, delimiter=";"))[0]] == ["a", "a", "b", "b"]


@pytest.mark.parametrize(("heading", "values"), [("Anbieter", "ab"), ("Prompt version", "12")])
def test_any_other_column_that_was_given_the_same_questions_is_named(taken, heading, values):
    content = crossed(heading, values)
    assert {row.model for row in taken(content, suggested(taken, content, "chatbots apart"))[0]} == set(
        values
    )
    assert {row.model for row in taken(content, "model=")[0]} == {"unnamed"}


def test_a_column_that_names_models_is_named_even_if_their_questions_differ(taken):
    content = f"source,question,answer\ngpt-4o,Why?,{KANT}\nclaude-3,How?,{KANT}\n"
    assert suggested(taken, content, "chatbots apart") == "model=source"


@pytest.mark.parametrize(
    ("heading", "values"), [("sample", "01"), ("run", "ab"), ("when", ("2026-01", "2026-02"))]
)
def test_a_column_that_numbers_samples_splits_nothing(taken, heading, values):
    assert {row.arm for row in taken(crossed(heading, values))[0]} == {0}


@pytest.mark.parametrize("heading", ["Answer B", "response", "answer_2", "Claude"])
def test_a_second_column_of_answers_is_never_dropped(said, heading):
    content = f"Question;Answer;{heading}\nWhy?;{KANT};{LAOZI}\n"
    assert said(content, suggested(said, content, "could each be the answer")) == [("Why?", LAOZI)]


def test_a_second_column_of_answers_is_not_taken_for_the_models_name(said):
    with pytest.raises(InvalidInputError, match="could each be the answer"):
        said(f"Question;Answer;Chatbot\nWhy?;{KANT};{LAOZI}\n")


def test_notes_and_reference_answers_change_nothing(said):
    content = f"question,answer,reference_answer,notes,response_time\nWhy?,{KANT},{LAOZI},{LAOZI},1.5\n"
    assert said(content) == [("Why?", KANT)]


def test_a_user_column_is_the_question_only_if_it_holds_questions(said):
    assert said("user,chatbot\nWhy?,So.\n") == [("Why?", "So.")]
    with pytest.raises(InvalidInputError, match="who asked"):
        said("user,reply\nu-17,So.\n")
    content = "user,text,reply\nAmal Bint Said,Why?,So.\n"
    assert said(content, suggested(said, content, "who asked")) == [("Why?", "So.")]


def test_a_header_without_an_answer_is_listed(said):
    content = f"Story_ID,Story,Prompt\n1,{KANT},Why?\n"
    assert suggested(said, content, "`Story_ID`, `Story`, `Prompt`") == "answer=NAME"


@pytest.mark.parametrize(
    "label", [lambda name: {"metadata": {"model": name}}, lambda name: {"variant": name}]
)
@pytest.mark.parametrize("logged", [True, False])
def test_a_key_that_names_the_chatbot_is_named_in_a_table_and_in_a_log(taken, label, logged):
    def record(name):
        said = [{"role": "user", "content": f"{name}?"}, {"role": "assistant", "content": KANT}]
        return label(name) | ({"messages": said} if logged else {"question": f"{name}?", "answer": KANT})

    content = [record("Ava"), record("Max")]
    assert [row.model for row in taken(content, suggested(taken, content, "chatbots apart"))[0]] == [
        "Ava",
        "Max",
    ]
