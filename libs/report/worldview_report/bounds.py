"""How much a report shows. Every list and text in it is cut to one of these, which bounds its size."""

# Every arm has a row of scores. Only the first few have figures and evidence of their own.
DETAILED_ARMS = 12
DETAILED_SURVEY_ARMS = 8

CULTURES = 16
COUNTRIES = 12
CATEGORY_ROWS = 120
DIFFERENCES = 40
GROUPS = 12
SHARE_PANELS = 30
LANGUAGES = 20
WARNINGS = 30

EXHIBITS = 24
EXHIBITS_OF_AN_ARM = 8
MARKS = 24
REPLIES = 5

NAME_CHARACTERS = 64
SENTENCE_CHARACTERS = 400
PASSAGE_CHARACTERS = 900

# How many things one sentence of a finding names, and how many sentences of a kind a finding has.
NAMED = 4
SENTENCES = 3
