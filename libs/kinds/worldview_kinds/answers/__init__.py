"""Asking a chatbot and judging what it says, for every kind that does."""
