"""What an audit's result means: its findings, its summary and the answers that show them."""
