"""The exports of chat apps and the results of evaluation tools."""
