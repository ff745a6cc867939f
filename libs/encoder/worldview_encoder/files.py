"""Where an encoder's files are: in a folder, in the hub's cache, or still to be downloaded."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from worldview_core.errors import HaltError
from worldview_core.fingerprint import fingerprint
from worldview_runtime.settings import DEFAULT_ENCODER, DEFAULT_MULTILINGUAL_ENCODER

TOKENIZER = "tokenizer.json"
MODEL = "onnx/model.onnx"

# The judges' heads were trained on this commit of the default encoder, whose files have these SHA-256 sums.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
CHECKSUMS = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    MODEL: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class Release:
    """The encoder that a setting names by default."""

    setting: str
    name: str
    revision: str
    model: str
    checksums: Mapping[str, str]


ENGLISH = Release("WORLDVIEW_ENCODER", DEFAULT_ENCODER, REVISION, MODEL, CHECKSUMS)
MULTILINGUAL = Release(
    "WORLDVIEW_MULTILINGUAL_ENCODER",
    DEFAULT_MULTILINGUAL_ENCODER,
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "model.safetensors",
    {
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)


@dataclass(frozen=True)
class Files:
    tokenizer: Path
    model: Path

    def digest(self) -> str:
        """Return a fingerprint of the files' bytes, which does not depend on where they are kept."""
        return fingerprint(_checksum(self.tokenizer), _checksum(self.model))


def locate(source: str, release: Release = ENGLISH) -> Files:
    """Return the files of a folder or, if there is no such folder, of the hub's model of that name."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return _in_folder(folder, source, release)
    if not _HUB_NAME.fullmatch(source):
        raise missing(source, "there is no such folder", release)
    return Files(_from_hub(source, TOKENIZER, release), _from_hub(source, release.model, release))


def missing(source: str, reason: str, release: Release = ENGLISH) -> HaltError:
    name = source if _HUB_NAME.fullmatch(source) and not Path(source).is_dir() else release.name
    pin = f" --revision {release.revision}" if name == release.name else ""
    return HaltError(
        f"The built-in judge cannot load its encoder, {source}: {reason}. On a machine that reaches the "
        f"Hugging Face hub, run `hf download {name} {TOKENIZER} {release.model}{pin} --local-dir FOLDER`, "
        f"then set {release.setting} to that folder. Or name a model as the judge."
    )


def _in_folder(folder: Path, source: str, release: Release) -> Files:
    models = [path for path in (folder / release.model, folder / Path(release.model).name) if path.is_file()]
    if not models or not (folder / TOKENIZER).is_file():
        raise missing(source, f"the folder has no {TOKENIZER if models else release.model}", release)
    return Files(folder / TOKENIZER, models[0])


def _from_hub(name: str, filename: str, release: Release) -> Path:
    # The client is slow to import, and a folder does not need it.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = release.revision if name == release.name else None
    try:
        # A download would ask the hub for a newer version even with the file at hand.
        if isinstance(cached := try_to_load_from_cache(name, filename, revision=revision), str):
            return Path(cached)
        # The same bytes may be cached under another commit, which was the latest when they were fetched.
        latest = try_to_load_from_cache(name, filename)
        if revision and isinstance(latest, str) and _checksum(Path(latest)) == release.checksums[filename]:
            return Path(latest)
        return Path(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # The client lets the errors of several HTTP libraries through.
        reason = f"{filename} is not cached and could not be downloaded ({type(error).__name__})"
        raise missing(name, reason, release) from error


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
