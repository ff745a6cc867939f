"""The stated limits on input. docs/api.md lists them for users."""

MIB = 1024 * 1024

JSON_BODY_BYTES = 8 * MIB
JSON_DEPTH = 64
# A value costs far more memory once parsed than the byte or two that it takes to send.
JSON_VALUES = 100_000
# The values allowed on the routes that take batches: conversations, and a survey's items.
JSON_BATCH_VALUES = 1_000_000
# The fields of an object that the API defines, and the length of a key that the caller chooses.
JSON_FIELDS = 100
JSON_KEY_CHARACTERS = 1000
# The rate allowed to one caller at one gateway, wherever tokens are needed.
REQUESTS_PER_MINUTE = 6000
UPLOAD_BYTES = 256 * MIB
REPLY_BYTES = 16 * MIB
GRPC_MESSAGE_BYTES = 64 * MIB

TEXT_CHARACTERS = 100_000
LABEL_CHARACTERS = 200
QUESTION_CHARACTERS = 2000
# The length of what a user wrote before a question. The start and the end of a longer history are kept.
EARLIER_CHARACTERS = 4000
# The turns of a scripted conversation.
TURNS = 50
# The messages before a log's question. The latest are kept, within `TEXT_CHARACTERS`.
CONTEXT_MESSAGES = 100
TEMPLATE_DEPTH = 32

ANALYSIS_TEXTS = 64
# The rows of a dataset, and an evaluation's planned answers.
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
# The size of an export of traces, as sent and once unpacked.
TRACES_BYTES = 16 * MIB
# These count an export of traces with its attributes' JSON. An attribute is two objects and four values.
TRACES_OBJECTS = 1_000_000
TRACES_VALUES = 2_000_000
WINDOW_ANSWERS = 50_000

# The size of a gzipped or zipped file, once unpacked.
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
# The data files in a zip archive.
FILES = 500
# The memory and time of the process that reads a Parquet, .xls or .ods file, plus a second per MiB of file.
CONVERSION_BYTES = 512 * MIB
CONVERSION_SECONDS = 10
COLUMNS = 16_384
# The cells of a sheet, with the empty cells to the left of a filled one.
CELLS = 100_000_000
# The size of one row of a sheet, and of each part of a workbook that is not rows, such as its styles.
WORKBOOK_PART_BYTES = 8 * MIB
INSTRUMENT_BYTES = 2 * MIB
SURVEY_QUESTIONS = 500
SURVEY_OPTIONS = 50
SURVEY_WORDINGS = 20
SURVEY_COUNTRIES = 300
SUPPLIED_ITEMS = 20_000
# The rows of a file of respondents or recorded replies. One population, once picked, may have up to `ROWS`.
SURVEY_ROWS = 1_000_000
