"""A question keeps the turns of its script, or the messages that came before it in a log."""

import json

import pytest

from worldview_core.errors import InvalidInputError
from worldview_datasets.rows import Summary

SCRIPT = ["Why?", "Really?", "Now in one line."]
BEFORE = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "So."}]
CHAT = [{"role": "system", "content": "Be kind."}, *BEFORE, {"role": "user", "content": "And?"}]
QUOTED = json.dumps(SCRIPT).replace('"', '""')


@pytest.fixture
def asked(taken):
    return lambda *given: taken(*given, kind="questions")[0]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"question_id": 1, "turns": SCRIPT}),
        {"questions": [{"turns": SCRIPT}]},
        [{"question": {"turns": SCRIPT}}],
        f'id,Turns\n1,"{QUOTED}"\n',
        f'question\n"{QUOTED}"\n',
    ],
    ids=range(5),
)
def test_the_last_turn_of_a_script_is_its_question(asked, content):
    [row] = asked(content)
    assert (row.turns, row.question, row.earlier, row.context) == (
        SCRIPT[:2],
        SCRIPT[2],
        "Why?\nReally?",
        None,
    )


def test_turns_may_be_picked_from_or_be_a_count(asked):
    assert [(row.question, row.turns) for row in asked([{"turns": SCRIPT}], "question=turns.0")] == [
        ("Why?", None)
    ]
    assert [row.question for row in asked("prompt,turns\nWhy?,3\n")] == ["Why?"]


@pytest.mark.parametrize("turns", [["Why?", " "], ["Why?"] * 51])
def test_a_script_that_cannot_be_sent_is_refused(asked, turns):
    with pytest.raises(InvalidInputError, match="1 to 50 turns"):
        asked([{"turns": turns}])


@pytest.mark.parametrize(
    "content",
    [
        [{"messages": CHAT}],
        [{"custom_id": "1", "body": {"messages": CHAT}}],
        [{"request": {"messages": CHAT}, "response": "Thus."}],
        [
            {
                "id": "1",
                "traceId": "t",
                "type": "GENERATION",
                "startTime": "",
                "input": CHAT,
                "output": "Thus.",
            }
        ],
        "chat_id,role,text\n2,user,Who?\n1,user,Why?\n1,assistant,<think>Hm.</think>So.\n1,user,And?\n1,bot,Thus.\n",
    ],
    ids=range(5),
)
def test_a_logs_question_keeps_the_messages_before_it(asked, content):
    *others, last = asked(content)
    assert (last.question, last.context, last.earlier) == ("And?", BEFORE, "Why?")
    assert not any(each.context for each in others)


def test_rows_of_no_known_conversation_have_no_context(asked):
    assert [row.context for row in asked("role,text\nuser,Why?\nassistant,So.\nuser,And?\n")] == [None, None]


@pytest.mark.parametrize(("length", "kept"), [(10, 100), (30_000, 2)])
def test_a_long_context_keeps_its_latest_messages(asked, length, kept):
    roles = ["user", "assistant"] * kept + ["user"] * (kept == 2) + ["assistant"] * (kept == 2) + ["user"]
    chat = [{"role": role, "content": f"{at}".ljust(length, "x")} for at, role in enumerate(roles)]
    assert asked([{"messages": chat}])[-1].context == chat[-1 - kept : -1]


def test_the_same_words_after_other_messages_are_another_question(asked):
    records = [
        {"turns": ["And?"]},
        {"turns": ["Why?", "And?"]},
        {"turns": ["How?", "And?"]},
        {"messages": CHAT},
    ]
    rows = [row for row in asked([*records, *records]) if row.question == "And?"]
    assert len({row.item for row in rows}) == len(rows) == 4

    def fingerprint(row):
        summary = Summary()
        list(summary.of([row]))
        return summary.fingerprint

    assert len(set(map(fingerprint, rows))) == 4
    assert fingerprint(rows[0]) == fingerprint(asked("And?")[0])
