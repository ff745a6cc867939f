"""What the built-in judge knows of each language: a folder of data, which `README.md` describes."""
