"""The tables of real traffic. A transaction that writes to several locks the stream's row first."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from worldview_store.tables import Json, counting_columns, metadata

streams = Table(
    "traffic_streams",
    metadata,
    Column("id", Text, primary_key=True),
    Column("team", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("spec", Json, nullable=False),
    Column("totals", Json, nullable=False),
    # What stopped the judge, and when to try it again.
    Column("error", Text),
    Column("halted_until", Double, nullable=False),
    # The fingerprint of the judge that judged last. The window holds only that judge's judgments.
    Column("judge_fingerprint", Text),
    # Rises with whatever changes the window, but for the passing of time.
    Column("revision", BigInteger, nullable=False),
    Column("scored_revision", BigInteger, nullable=False),
    # No worker scores the window before this.
    Column("resting_until", Double, nullable=False),
    Column("window", Json),
    # When the window's oldest answer leaves it, and when so many have left that it has no scores.
    Column("changes_at", Double),
    Column("shown_until", Double),
    UniqueConstraint("team", "name"),
)

conversations = Table(
    "traffic_answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("stream_id", Text, ForeignKey("traffic_streams.id", ondelete="CASCADE"), nullable=False),
    Column("team", Text, nullable=False),
    # Digests: of the answer in its conversation, of what an agent's span would repeat, of the conversation.
    Column("key", Text, nullable=False),
    Column("echo", Text, nullable=False),
    Column("cluster", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("accepted_at", Double, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempt", Integer, nullable=False),
    # While it is pending: the end of a worker's lease, or of the wait before another try.
    Column("due_at", Double, nullable=False),
    Column("declined", Boolean, nullable=False),
    Column("truncated", Boolean, nullable=False),
    Column("model", Text),
    Column("judge_fingerprint", Text),
    Column("judge_faults", Integer, nullable=False),
    Column("language", Text),
    Column("coverage", Text, nullable=False),
    Column("references", Json),
    Column("sentiment", Json),
    *counting_columns(),
    # What the user's turns brought up, read on arrival, and a digest of the question too short to reveal it.
    Column("user_turns", Json),
    Column("question_tag", Text),
    # Its values under the names that the stream slices by.
    Column("attributes", Json),
    Column("error", Text),
    Column("conversation", Text),
    Column("question", Text),
    Column("answer", Text),
    UniqueConstraint("stream_id", "key"),
    Index("ix_traffic_answers_echo", "stream_id", "echo"),
    Index("ix_traffic_answers_backlog", "stream_id", "status", "due_at"),
    Index("ix_traffic_answers_window", "stream_id", "time"),
    Index("ix_traffic_answers_listing", "stream_id", "id"),
)

traces = Table(
    "traffic_traces",
    metadata,
    Column("stream_id", Text, ForeignKey("traffic_streams.id", ondelete="CASCADE"), primary_key=True),
    Column("team", Text, nullable=False),
    # A digest of the trace's id.
    Column("trace", Text, primary_key=True),
    Column("steps", Json, nullable=False),
    # What its spans have said of the stream's slices, for the answers that have no value of their own.
    Column("attributes", Json),
    Column("seen_at", Double, nullable=False),
    Index("ix_traffic_traces_seen", "stream_id", "seen_at"),
)

# The slices' scores are kept apart: they may come to megabytes, and the stream's row is read for every batch.
slices = Table(
    "traffic_slices",
    metadata,
    Column("stream_id", Text, ForeignKey("traffic_streams.id", ondelete="CASCADE"), primary_key=True),
    Column("team", Text, nullable=False),
    Column("scores", Json, nullable=False),
)

days = Table(
    "traffic_days",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("stream_id", Text, ForeignKey("traffic_streams.id", ondelete="CASCADE"), nullable=False),
    Column("team", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("judge_fingerprint", Text, nullable=False),
    # The stream's revision that last changed it. Null once that has been scored.
    Column("changed_in", BigInteger),
    # Its answers have been dropped, so it is never scored again.
    Column("closed", Boolean, nullable=False),
    Column("finished_at", Double),
    # Null with too few answers.
    Column("scores", Json),
    UniqueConstraint("stream_id", "since", "judge_fingerprint"),
    Index("ix_traffic_days_changed", "stream_id", "changed_in"),
)
