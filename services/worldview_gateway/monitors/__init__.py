"""The gateway's part of monitors: it starts their runs, which the worker then finishes."""
