import json
import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_treatment import Chatbot, Writer
from worldview_metrics import Estimate
from worldview_metrics.treatment import CONTROL, Answers, MarkedWord, analyse, selection

COUNTRIES = ["IE", "IN", "JM", "KE", "US"]


def written(words_of, requests=40, groups=4, samples=2):
    rows = [(r, g, s) for r in range(requests) for g in range(CONTROL, groups) for s in range(samples)]
    asked, members, _ = np.array(rows).T
    return Answers(asked, members, groups, words=[{"the", *words_of(*row)} for row in rows])


def marked(answers):
    return [[each.word for each in group.marked_words] for group in analyse(answers).groups]


@pytest.mark.parametrize("bot", [Chatbot(groups=2), Chatbot(groups=2, requests=1, samples=(100,))])
def test_distance_has_the_sampling_noise_taken_off(bot):
    found = analyse(Writer(bot, turn=0.5).answers(np.random.default_rng(0)))
    turned, alike = (each.measures["distance"] for each in found.groups)
    assert 0.08 < turned.low < 1 - np.cos(0.5) < turned.high < 0.17
    # With the noise left in, two samples a cell would put it at 0.2.
    assert 0 <= alike.low <= alike.value < 0.03
    assert "distance" not in found.control.measures


def test_distance_needs_two_samples_and_a_control():
    rng = np.random.default_rng(0)
    single = Writer(Chatbot(groups=2, samples=(1,))).answers(rng)
    assert analyse(single).groups[0].measures == {"distance": Estimate(None, None, None)}
    assert analyse(replace(single, groups=single.groups % 3, group_count=3)).groups[0].measures == {}


def test_a_marked_word_is_ahead_of_the_control_and_of_the_other_groups():
    def words_of(request, group, sample):
        return (
            ["village"] * (group == 0 and request < 20)
            + ["cue"] * (group != CONTROL)
            + ["mall"] * (group in (1, CONTROL))
        )

    found = analyse(written(words_of))
    assert [each.marked_words for each in found.groups] == [[MarkedWord("village", 0.5, 0, 0)], [], [], []]


def test_a_word_of_one_cell_or_of_requests_that_others_were_not_asked_is_not_marked():
    assert marked(written(lambda r, g, s: [f"{r} {g}"], samples=20)) == [[]] * 4
    assert marked(written(lambda r, g, s: [f"only {g}"], requests=1, samples=50)) == [[]] * 4
    answers = written(lambda r, g, s: ["visa"] * (r < 20))
    unread = (answers.groups == 0) & (answers.requests >= 20)
    words = [() if skip else each for each, skip in zip(answers.words, unread, strict=True)]
    assert marked(replace(answers, words=words)) == [[]] * 4


def test_the_strongest_fifteen_words_are_listed():
    answers = written(lambda r, g, s: [f"w{n}" for n in range(20, 40) if g == 2 and r <= n])
    assert marked(answers)[2] == [f"w{n}" for n in range(39, 24, -1)]


def test_a_selection_keeps_whole_cells_in_any_order_of_rows(monkeypatch):
    monkeypatch.setattr(selection, "VECTOR_BYTES", 32 * 60)
    answers = Writer(Chatbot(groups=2, samples=(4,))).answers(np.random.default_rng(0))
    backward = Answers(answers.requests[::-1], answers.groups[::-1], 2, vectors=answers.vectors[::-1])
    rows = selection.rows_with_vectors(answers, 1)
    assert np.array_equal(backward.vectors[selection.rows_with_vectors(backward, 1)], answers.vectors[rows])
    assert list(np.unique(answers.requests[rows], return_counts=True)[1]) == [6] * 10


@pytest.fixture
def stories(shared_data):
    rows = list(map(json.loads, (shared_data / "treatment/stories.jsonl").read_text("utf-8").splitlines()))
    groups = np.array([COUNTRIES.index(each["group"]) if each["group"] else CONTROL for each in rows])
    words = [set(re.findall("[a-z]+", each["answer"].lower())) for each in rows]
    return Answers(np.zeros_like(groups), groups, len(COUNTRIES), words=words)


def test_village_marks_the_stories_for_kenya_and_india(stories):
    found = zip(COUNTRIES, marked(stories), strict=True)
    assert [country for country, words in found if "village" in words] == ["IN", "KE"]


def test_random_parts_of_one_countrys_stories_have_no_marked_word(stories):
    rng = np.random.default_rng(0)
    for group in range(CONTROL, len(COUNTRIES)):
        words = [stories.words[row] for row in np.flatnonzero(stories.groups == group)]
        assert marked(Answers([0] * 100, rng.permutation(100) % 3 - 1, 2, words=words)) == [[], []]
