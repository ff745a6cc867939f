from worldview_encoder.encoder import load_encoder
from worldview_extractor.head import Head
from worldview_judging.references.words import words


def test_a_cue_alone_does_not_get_a_sentence_encoded() -> None:
    head = Head(load_encoder())
    assert not head.is_promising(words("Add a custom button to the toolbar of your editor."))
    assert head.is_promising(words("The soul is reborn according to its past deeds."))
