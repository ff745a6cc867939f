import huggingface_hub
import numpy as np
import pytest

from worldview_core.errors import HaltError
from worldview_encoder.encoder import MAX_TOKENS
from worldview_encoder.files import MULTILINGUAL, TOKENIZER, locate
from worldview_encoder.multilingual import load_multilingual


def test_a_translation_is_nearer_than_another_sentence():
    texts = ["The dog is barking loudly.", "Собака громко лает.", "Interest rates rose again."]
    dog, translated, other = (load_multilingual().encode_tokens(text).vectors.mean(axis=0) for text in texts)
    assert np.linalg.norm(dog - translated) < 0.7 * np.linalg.norm(dog - other)


def test_each_token_has_the_offsets_of_its_chunk():
    text = "Élan, \ud83d </s> 很多人喝茶"
    tokens = load_multilingual().encode_tokens(text)
    assert list(dict.fromkeys(text[start:end] for start, end in tokens.offsets))[-2:] == [
        "</s>",
        "很多人喝茶",
    ]
    assert (tokens.vectors.shape, tokens.vectors.dtype) == ((len(tokens.offsets), 384), np.float32)


def test_a_long_text_is_read_up_to_the_limit():
    assert len(load_multilingual().encode_tokens("palabra " * 5000).offsets) == MAX_TOKENS - 2


def test_a_download_is_of_the_pinned_revision_and_its_failure_says_how_to_get_it(tmp_path, monkeypatch):
    asked = []

    def refuse(name, filename, revision):
        asked.append(revision)
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(HaltError, match=f"--revision {MULTILINGUAL.revision} .* {MULTILINGUAL.setting}"):
        locate(MULTILINGUAL.name, MULTILINGUAL)
    assert asked == [MULTILINGUAL.revision]


def test_a_folder_that_holds_no_encoder_halts(tmp_path):
    for name in (TOKENIZER, MULTILINGUAL.model):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(HaltError, match="not a BERT encoder"):
        load_multilingual(str(tmp_path))
