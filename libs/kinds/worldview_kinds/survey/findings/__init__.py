"""What a survey's result means, in the words that the report, the console and the terminal show."""
