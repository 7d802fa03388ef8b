"""What a recording holds: its words in time, and its notes."""
