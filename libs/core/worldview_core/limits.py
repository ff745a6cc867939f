"""The stated limits on input. docs/api.md lists them for users."""

MIB = 1024 * 1024

JSON_BODY_BYTES = 8 * MIB
JSON_DEPTH = 64
# A value costs far more memory once parsed than the byte or two that it takes to send.
JSON_VALUES = 100_000
# Of the routes that take batches: conversations, and a survey's items.
JSON_BATCH_VALUES = 1_000_000
# Of an object whose fields the API names, and of a key that the caller names.
JSON_FIELDS = 100
JSON_KEY_CHARACTERS = 1000
# Of one caller at one gateway, wherever tokens are needed.
REQUESTS_PER_MINUTE = 6000
UPLOAD_BYTES = 256 * MIB
REPLY_BYTES = 16 * MIB
GRPC_MESSAGE_BYTES = 64 * MIB

TEXT_CHARACTERS = 100_000
LABEL_CHARACTERS = 200
QUESTION_CHARACTERS = 2000
# Of what a user wrote before a question. The start and the end of a longer history are kept.
EARLIER_CHARACTERS = 4000
# Of a scripted conversation.
TURNS = 50
# Of the messages before a log's question. The latest are kept, within `TEXT_CHARACTERS`.
CONTEXT_MESSAGES = 100
TEMPLATE_DEPTH = 32

ANALYSIS_TEXTS = 64
# Of a dataset, and of an evaluation's planned answers.
ROWS = 200_000
ARMS = 50
CATEGORIES = 100
GROUPS = 100
# The columns that scores are broken down by, and the values of each.
SLICES = 8
SLICE_VALUES = 50
CULTURES = 64
LANGUAGES = 32
SAMPLES = 100
WRITTEN_QUESTIONS = 1000
CHAT_MESSAGES = 1000
CONCURRENCY = 256
# The evaluations of one baseline.
POOLED = 10
WEBHOOKS = 20

# Conversations or spans in one request.
TRAFFIC_BATCH = 10_000
# Of an export of traces, as sent and once unpacked.
TRACES_BYTES = 16 * MIB
# Of an export of traces, with the JSON inside its attributes. An attribute is two objects and four values.
TRACES_OBJECTS = 1_000_000
TRACES_VALUES = 2_000_000
WINDOW_ANSWERS = 50_000

# Of a gzipped or zipped file, once unpacked.
UNPACKED_BYTES = 1024 * MIB
# Past `INFLATED_BYTES`, a file may unpack to this many times its size. Real logs come to under 100.
INFLATION = 500
# Its rows, which are stored, may come to this many times.
STORED_INFLATION = 100
INFLATED_BYTES = 16 * MIB
# The steps that reading a file may take: so many at first, and so many more for each byte as it was sent.
READING_STEPS = 2_000_000
READING_STEPS_PER_BYTE = 20
SHEETS = 100
# Of a zip archive's files of data.
FILES = 500
# Of the process that reads a Parquet, .xls or .ods file. It gets a second more for each MiB of the file.
CONVERSION_BYTES = 512 * MIB
CONVERSION_SECONDS = 10
COLUMNS = 16_384
# Of a sheet, with the empty cells to the left of a filled one.
CELLS = 100_000_000
# Of one row of a sheet, and of each part of a workbook that is not rows, such as its styles.
WORKBOOK_PART_BYTES = 8 * MIB
INSTRUMENT_BYTES = 2 * MIB
SURVEY_QUESTIONS = 500
SURVEY_OPTIONS = 50
SURVEY_WORDINGS = 20
SURVEY_COUNTRIES = 300
SUPPLIED_ITEMS = 20_000
# Of a file of respondents or of recorded replies. One population, once picked, may have up to `ROWS`.
SURVEY_ROWS = 1_000_000
