"""Local markers: what an answer takes for granted about where its user lives."""
