"""Sound files, pitch, Frames and the vocoder."""
