"""A misspelt field of a `View`, or of a record in it, gets the nearest field and a list of all."""

import pytest

from jollycat_agents import evaluate
from jollycat_agents.leaderboards.play.reasons import nameless_reason

VIEW = "a View has card, dealt, position, living, is_dealer, tokens, moves, last_round"


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("view.cards", f"{VIEW}: did you mean .card?"),
        ("view.dealer", f"{VIEW}: did you mean .is_dealer?"),
        ("view.POSITON", f"{VIEW}: did you mean .position?"),
        ("view.anns_hand", VIEW),
        ("any(move.knid for move in view.moves)", "a Move has kind, shown: did you mean .kind?"),
    ],
)
def test_a_misspelt_field_gets_a_suggestion_even_under_a_pseudonym(tmp_path, expression, advice):
    (tmp_path / "ann.py").write_text(f"def policy(view): return {expression}")
    with pytest.raises(ValueError, match="AttributeError") as caught:
        evaluate(tmp_path / "ann.py", vs="keep", games=40, adjust=False)
    assert str(caught.value).endswith(f"(ann.py, line 1): {advice}")
    nameless = nameless_reason("error", str(caught.value))
    assert nameless == f"it raised AttributeError (line 1): {advice}"


def test_another_objects_missing_attribute_gets_no_field_of_a_view():
    with pytest.raises(ValueError, match=r"no attribute 'cards' \(\S+, line \d+\)$"):
        evaluate(lambda view: view.tokens.cards, vs="keep", games=4, adjust=False)
