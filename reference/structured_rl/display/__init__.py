"""How results are shown. Nothing here decides an answer."""
