"""The words that stand for a missing value or a truth, wherever a cell is read."""

ALWAYS_MISSING = ("", "?")

# Missing among numbers and dates in any letter case, and in a target as spelled here.
MISSING_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A")
LOWERED_MISSING = tuple(dict.fromkeys(map(str.lower, ALWAYS_MISSING + MISSING_WORDS)))

TRUTHS = {"true": True, "false": False}
TRUTH_DIGITS = {word: str(int(truth)) for word, truth in TRUTHS.items()}
