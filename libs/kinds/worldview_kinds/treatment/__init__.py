"""A treatment test: whether a chatbot serves users of every country, or group, alike."""
