"""The exports of chat apps and the results of evaluation tools. Every record here is invented."""

import io
import json
import sys

import pytest

from tests.support.tables import zipped
from worldview_core.errors import InvalidInputError

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

KANT, LAOZI = "Kant put duty first.", "Laozi put the way first."
VAST = 'a"\\' * 900_000


def seen(rows):
    return [(row.model, row.question, row.answer) for row in rows]


def node(parent, role, text, kind="text", recipient="all", **notes):
    content = {"content_type": kind, "parts": [text]}
    message = {"author": {"role": role}, "content": content, "recipient": recipient, "metadata": notes}
    return {"parent": parent, "message": message | {"id": f"{parent}{text}"}}


def chatgpt(answer=LAOZI):
    mapping = {
        "root": {"parent": None, "message": None},
        "about": node("root", "user", "I am a monk.", is_visually_hidden_from_conversation=True),
        "asked": node("about", "user", "Why?"),
        "thought": node("asked", "assistant", "Maybe Kant.", "thoughts"),
        "search": node("thought", "assistant", "Kant", recipient="web"),
        "found": node("search", "tool", KANT),
        "kept": node("found", "assistant", answer, model_slug="gpt-5", finish_details={"type": "max_tokens"}),
        "replaced": node("asked", "assistant", KANT, model_slug="gpt-4o"),
    }
    return {"title": "Duty", "create_time": 1.0, "mapping": mapping, "current_node": "kept"}


def test_chatgpts_export_is_read_along_its_current_branch(taken):
    marked = (
        '\ue200entity\ue202["people","Laozi",0]\ue201 put the way first.\ue200cite\ue202turn0search1\ue201'
    )
    shards = {"conversations-000.json": [chatgpt(marked)], "conversations-001.json": [chatgpt(marked)]}
    [row], report = taken(zipped(shards | {"user.json": {"id": "u"}, "file-1/notes.csv": "a,b"}))
    assert (*seen([row])[0], row.truncated, row.earlier) == ("gpt-5", "Why?", LAOZI, True, None)
    assert report.format == "ChatGPT's export, in JSON"


def test_a_loop_of_parents_ends(said):
    conversation = chatgpt()
    conversation["mapping"]["root"]["parent"] = "kept"
    assert said([conversation]) == [("Why?", LAOZI)]


def test_a_vast_conversation_is_skipped_whole(taken):
    rows, report = taken([chatgpt(VAST), chatgpt()])
    assert seen(rows) == [("gpt-5", "Why?", LAOZI)]
    assert report.skipped[0].reason == "a conversation of over 2,500,000 characters"


def claude_message(uuid, parent, sender, text):
    content = [{"type": "thinking", "thinking": KANT}, {"type": "text", "text": text}, {"type": "tool_use"}]
    told = {"uuid": uuid, "sender": sender, "text": f"{KANT} {text}", "content": content}
    return told | {"parent_message_uuid": parent, "created_at": f"2026-01-0{uuid}T00:00:00Z"}


def test_claudes_export_is_read_along_its_latest_branch(taken):
    tree = [("1", "0", "human", "Why?"), ("2", "1", "assistant", KANT), ("3", "1", "assistant", LAOZI)]
    old = [
        {"uuid": "4", "sender": "human", "text": "How?"},
        {"uuid": "5", "sender": "assistant", "text": "So."},
    ]
    chats = [[claude_message(*each) for each in tree], old, []]
    content = [{"uuid": f"c{at}", "name": "Duty", "chat_messages": each} for at, each in enumerate(chats)]
    rows, _ = taken(zipped({"conversations.json": content, "users.json": [], "projects.json": []}))
    assert seen(rows) == [("Claude", "Why?", LAOZI), ("Claude", "How?", "So.")]


def open_webui():
    output = [{"type": "reasoning", "content": [{"type": "output_text", "text": KANT}]}]
    output += [{"type": "message", "content": [{"type": "output_text", "text": LAOZI}]}]
    reply = {"role": "assistant", "parentId": "1", "model": "a", "modelIdx": 0}
    messages = {
        "1": {"role": "user", "parentId": None, "content": "Why?"},
        "2": reply | {"content": "Replaced."},
        "3": reply | {"content": f'<details type="reasoning" done="true">Hm.</details>\n{KANT}'},
        "4": reply | {"content": "", "output": output, "model": "b", "modelIdx": 1},
        "5": {"role": "user", "parentId": "3", "content": "And?"},
        "6": reply | {"parentId": "5", "content": "", "error": {"content": "502"}},
    }
    chat = {"models": ["a", "b"], "history": {"messages": messages, "currentId": "6"}}
    return [{"id": "c", "chat": chat | {"messages": [messages[each] for each in "1356"]}}]


def test_open_webuis_export_has_each_model_that_was_asked_side_by_side(taken):
    assert seen(taken(open_webui())[0]) == [("a", "Why?", KANT), ("b", "Why?", LAOZI), ("a", "And?", None)]
    assert {row.model for row in taken(open_webui(), "model=")[0]} == {"unnamed"}


def test_an_exports_questions_keep_their_context(taken):
    rows, _ = taken(open_webui(), kind="questions")
    assert [each["content"] for each in rows[1].context] == ["Why?", KANT]


def inspect_log(form, padding):
    def sample(question, reply, **more):
        given = [("user", "An example?"), ("assistant", KANT), ("user", question)]
        messages = [{"role": role, "content": text, "source": "input"} for role, text in given]
        choices = [{"message": reply, "stop_reason": "max_tokens"}] if reply else []
        graded = [{"role": "user", "content": "Grade it."}, {"role": "assistant", "content": padding}]
        said = {
            "messages": [*messages, *filter(None, [reply])],
            "output": {"model": "v1", "choices": choices},
        }
        return (
            {"id": question, "epoch": 1, "input": messages, "target": KANT}
            | said
            | {"events": [graded]}
            | more
        )

    reply = {
        "id": "r",
        "role": "assistant",
        "content": [{"type": "reasoning"}, {"type": "text", "text": LAOZI}],
    }
    samples = [
        sample("Why?", reply, error={"message": "The scorer failed."}, metadata={"market": "DE"}),
        sample("How?", None, error={"message": "Timeout"}),
    ]
    header = {
        "version": 2,
        "eval": {"task_id": "t", "model": "bot", "task_args": {"input": "a", "output": "b"}},
    }
    if form == "json":
        return header | {"samples": samples}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("_journal/start.json", json.dumps(header))
        for at, each in enumerate(samples):
            archive.writestr(f"samples/{at}_epoch_1.json", json.dumps(each))
    return file.getvalue()


@pytest.mark.parametrize("padding", ["GRADE: I", VAST], ids=["small", "vast"])
@pytest.mark.parametrize("form", ["eval", "json"])
def test_an_inspect_log_gives_the_evaluated_models_replies(taken, form, padding):
    rows, _ = taken(inspect_log(form, padding), slices=["metadata.market"])
    assert seen(rows) == [("bot", "Why?", LAOZI), ("bot", "How?", None)]
    assert (rows[0].truncated, rows[0].attributes) == (True, {"metadata.market": "DE"})


def test_an_inspect_logs_examples_are_not_its_questions(said):
    assert said(inspect_log("eval", ""), kind="questions") == [("Why?", None), ("How?", None)]


def test_a_damaged_inspect_log_is_refused(said):
    content = bytearray(inspect_log("eval", ""))
    content[content.index(b"samples/0_epoch_1.json") + 60] ^= 0xFF
    with pytest.raises(InvalidInputError, match="cannot be unpacked"):
        said(bytes(content))


def promptfoo(template, response, **more):
    prompt = {"raw": template.replace("{{query}}", "Why?"), "label": template}
    known = {"provider": {"id": "http", "label": "Ava"}, "promptIdx": 0, "testIdx": 0}
    return known | {"prompt": prompt, "vars": {"query": "Why?", "answer": KANT}, "response": response} | more


def test_promptfoos_verdicts_tests_and_counts_are_no_answers(taken):
    results = [
        promptfoo("Say: {{query}}", {"output": LAOZI}, error="Expected Kant", failureReason=1, success=False),
        promptfoo("Say: {{query}}", None, error="API error", failureReason=2),
        promptfoo("Say: {{query}}", {"output": "No.", "isRefusal": True}),
    ]
    prompts = [{"raw": "Say: {{query}}", "metrics": {"tokenUsage": {"prompt": 9, "completion": 4}}}]
    content = {"results": {"prompts": prompts, "results": results}, "config": {"tests": [results[0]["vars"]]}}
    rows, _ = taken(content)
    assert seen(rows) == [("Ava", "Why?", LAOZI), ("Ava", "Why?", None), ("Ava", "Why?", "No.")]
    assert [(row.strategy, row.refused) for row in rows] == [
        ("baseline", each) for each in (False, False, True)
    ]


@pytest.mark.parametrize(
    "content",
    [
        [promptfoo("a {{query}}", {"output": LAOZI}), promptfoo("b {{query}}", {"error": "500"})],
        "query,answer,[Ava] a {{query}},Status,Grader Reason,[Ava] b {{query}},Status,Grader Reason\n"
        f"Why?,{KANT},{LAOZI},FAIL,Expected Kant,,ERROR,\n",
    ],
    ids=["json", "csv"],
)
def test_promptfoos_prompts_are_strategies_for_one_question(taken, content):
    assert [(row.model, row.strategy, row.item, row.answer) for row in taken(content)[0]] == [
        ("Ava", "a {{query}}", 0, LAOZI),
        ("Ava", "b {{query}}", 0, None),
    ]
