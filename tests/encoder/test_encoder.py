import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from tests.support.processes import ROOT
from worldview_core.errors import HaltError
from worldview_core.fingerprint import fingerprint
from worldview_encoder.encoder import MAX_TOKENS, Encoder, load_encoder
from worldview_encoder.files import CHECKSUMS, MODEL, MULTILINGUAL, REVISION, TOKENIZER, locate
from worldview_encoder.graph import up_to
from worldview_runtime.settings import DEFAULT_ENCODER

TEXTS = ["A dog barks.", "A puppy yelps.", "Interest rates rose again this year.", "", "\ud83d [SEP]"]


@pytest.fixture(scope="module")
def files():
    return locate(DEFAULT_ENCODER)


@pytest.fixture(scope="module")
def uncached(files):
    return Encoder(files, cache_size=0)


@pytest.fixture
def no_hub(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


def test_texts_become_unit_vectors_that_are_near_when_the_meanings_are(uncached):
    vectors = uncached.encode(TEXTS)
    assert (vectors.dtype, vectors.shape) == (np.float32, (5, 384))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert uncached.encode([]).shape == (0, 384)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(uncached):
    texts = [*TEXTS, "A cat sleeps.", "A cow eats.", "A hen eats."]
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: uncached.encode([text]), texts)))
    assert uncached.encode(texts) == pytest.approx(alone, abs=1e-6)


def test_the_cache_keeps_only_the_latest_texts(files, monkeypatch):
    encoder = Encoder(files, cache_size=2)
    first = [encoder.encode([text]) for text in TEXTS[:3]]
    monkeypatch.setattr(encoder, "_run", lambda rows: 1 / 0)
    assert np.array_equal(encoder.encode(TEXTS[1:3]), np.vstack(first[1:]))
    with pytest.raises(ZeroDivisionError):
        encoder.encode(TEXTS[:1])


def test_each_token_has_the_offsets_of_its_word(uncached):
    text = "Élan, 😀 and Tenochtitlan's 中文"
    tokens = uncached.encode_tokens(text)
    pieces = [text[start:end] for start, end in tokens.offsets]
    assert list(dict.fromkeys(pieces)) == ["Élan", ",", "😀", "and", "Tenochtitlan", "'", "s", "中", "文"]
    assert pieces.count("Tenochtitlan") > 1
    assert len(tokens.vectors) == len(pieces)


def test_a_model_is_cut_at_a_tensor_that_it_has_and_at_no_other(files):
    whole = files.model.read_bytes()
    assert up_to(files.model, "absent") == whole
    cut = up_to(files.model, "/embeddings/LayerNorm/Add_1_output_0")
    assert b"/encoder/layer.0/output/LayerNorm/Add_1" in whole
    assert b"/encoder/layer.0/output/LayerNorm/Add_1" not in cut


def test_a_long_text_is_read_up_to_the_limit(uncached):
    assert len(uncached.encode_tokens("word " * 5000).offsets) == MAX_TOKENS - 2
    assert np.array_equal(*uncached.encode(["word " * 200, "word " * 200 + "other"]))


def test_the_vocabulary_holds_common_words_and_not_rare_ones(uncached):
    assert {"temple", "tenochtitlan"} & set(uncached.vocabulary()) == {"temple"}


def test_cached_files_need_no_download(files, no_hub):
    assert locate(DEFAULT_ENCODER) == files


@pytest.fixture
def later_commit(tmp_path, monkeypatch):
    """The folder of the only commit in a hub's cache, which is the latest and not the pinned one."""
    model, commit = tmp_path / f"models--{DEFAULT_ENCODER.replace('/', '--')}", "a" * 40
    (model / "snapshots" / commit / "onnx").mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    return model / "snapshots" / commit


def test_the_same_files_cached_under_another_commit_need_no_download(files, later_commit, no_hub):
    (later_commit / TOKENIZER).symlink_to(files.tokenizer)
    (later_commit / MODEL).symlink_to(files.model)
    assert locate(DEFAULT_ENCODER).model == later_commit / MODEL


def test_other_files_of_a_later_commit_are_passed_over_for_the_pinned_ones(later_commit, monkeypatch):
    for name in (TOKENIZER, MODEL):
        (later_commit / name).write_text("retrained")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name, revision: f"{revision}/{name}")
    assert locate(DEFAULT_ENCODER).model.as_posix() == f"{REVISION}/{MODEL}"


def test_the_images_and_a_download_by_name_get_the_same_files(uncached):
    assert uncached.fingerprint == fingerprint(CHECKSUMS[TOKENIZER], CHECKSUMS[MODEL])
    sums = (ROOT / "docker" / "encoder.sha256").read_text().splitlines()
    assert sums == [f"{checksum}  {name}" for name, checksum in CHECKSUMS.items()]
    sums = (ROOT / "docker" / "multilingual.sha256").read_text().splitlines()
    assert sums == [f"{checksum}  {name}" for name, checksum in MULTILINGUAL.checksums.items()]
    for revision in (REVISION, MULTILINGUAL.revision):
        assert f"--revision {revision}" in (ROOT / "docker" / "Dockerfile").read_text()


def test_the_runtime_keeps_no_telemetry(files, tmp_path):
    home = {name: str(tmp_path) for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME")}
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = "import sys; from worldview_encoder.encoder import load_encoder; load_encoder(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, files.tokenizer.parent], env=inherited | home, check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_process_loads_an_encoder_once():
    assert load_encoder(DEFAULT_ENCODER) is load_encoder()


def test_the_fingerprint_follows_the_bytes_and_not_their_place(files, uncached, tmp_path):
    (tmp_path / "model.onnx").symlink_to(files.model)
    (tmp_path / "tokenizer.json").write_bytes(files.tokenizer.read_bytes())
    assert load_encoder(str(tmp_path)).fingerprint == uncached.fingerprint
    (tmp_path / "tokenizer.json").write_bytes(files.tokenizer.read_bytes() + b"\n")
    assert locate(str(tmp_path)).digest() != uncached.fingerprint


def test_an_encoder_that_cannot_be_downloaded_halts_and_says_how_to_get_it(no_hub):
    with pytest.raises(HaltError, match=r"hf download nobody/nothing .* WORLDVIEW_ENCODER"):
        load_encoder("nobody/nothing")


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (None, "no such folder"),
        (["tokenizer.json"], "has no onnx/model.onnx"),
        (["model.onnx"], "has no tokenizer.json"),
        (["model.onnx", "tokenizer.json"], "not an ONNX sentence encoder"),
    ],
)
def test_a_folder_that_holds_no_encoder_halts(tmp_path, names, reason):
    for name in names or []:
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(HaltError, match=reason):
        load_encoder(str(tmp_path if names else tmp_path / "absent"))
