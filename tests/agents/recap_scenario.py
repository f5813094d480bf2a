"""In this scenario the user changes their mind, and the model must read all of it again after a compaction."""

RULE = "Do not edit any files yet."
LIFTING = "You can edit files now."
UNDONE = "Switch the prices to floats."
NEWEST = "Now round the tax."
QUESTION, ANSWER = "Which rounding?", "Half to even, please."
REFUSAL = "Leave the build folder alone."


def check_recap(text, *words):
    """Check that `text`, which is a whole request, has each of `words` once, in their order, and no undone turn."""
    recap = text[text.index("[ctxls] The history was compacted") :]
    places = [recap.index(each) for each in words]
    assert places == sorted(places)
    assert [text.count(each) for each in words] == [1] * len(words)
    assert "binding" not in recap[: places[-1]]
    assert UNDONE not in text


def as_current(prompt):
    return f"the current request, unless you have finished it] {prompt}"
