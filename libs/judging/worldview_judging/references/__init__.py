"""Finding references by the lexicon, and telling a text's language. None of it needs an encoder."""
