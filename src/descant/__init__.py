"""Descant sings scores and changes the words in recorded singing."""
