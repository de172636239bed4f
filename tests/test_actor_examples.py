"""The examples that are actors. No language model is loaded: `ask` is a plain function."""

import re
import runpy
import threading
from pathlib import Path

import pytest

import jollycat_env
from jollycat_agents import evaluate

EXAMPLES = Path(__file__).parent.parent / "examples"
look_ahead = runpy.run_path(str(EXAMPLES / "look_ahead.py"))
words = runpy.run_path(str(EXAMPLES / "language_model.py"))
KEEP, TRADE, DRAW = 0, 1, 2


def test_look_ahead(capsys):
    rate = look_ahead["main"](["--games", "40", "--worlds", "10"])
    assert rate > 0.6  # `keep` wins 0.49
    assert f"Against random: {rate:.1%} (" in capsys.readouterr().out


def action_for(ask, *, deals):
    env = jollycat_env.env()
    env.reset(seed=0)
    for _ in range(3 * deals):
        env.step(KEEP)
    return words["language_model"](ask).make(0)(**env.last()[0])


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("ANSWER: keep", KEEP),
        ("I would not keep this.\nANSWER: trade", TRADE),
        ("ANSWER: trade\nNo, wait.\r\nANSWER: keep\r\n\n", KEEP),
        ("**Answer:** Trade.", TRADE),
    ],
)
def test_a_marked_last_line_is_the_answer(reply, action):
    assert action_for(lambda prompt: reply, deals=False) == action


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "keep",
        "I will trade.",
        "ANSWER:",
        "ANSWER: 1",
        "ANSWER: keep or trade",
        "ANSWER: keep?",
        "ANSWER: keeping",
        "ANSWER: do not trade",
        "ANSWER: keep\nOn second thought, trade.",
        "I will not say ANSWER: keep",
        "ANSWER: keep ANSWER: trade",
        None,  # the prompt, sent back
    ],
)
def test_any_other_reply_gives_the_forbidden_action(reply):
    def ask(prompt):
        return prompt if reply is None else reply

    assert (action_for(ask, deals=False), action_for(ask, deals=True)) == (DRAW, TRADE)


def test_a_model_that_follows_the_prompt_scores_as_its_rule_and_is_asked_in_threads():
    threads = set()

    def ask(prompt):
        threads.add(threading.get_ident())
        keep, exchange = re.findall('"(ANSWER: .*?)"', prompt)
        return exchange if int(re.search(r"and hold (\d+)", prompt)[1]) < 4 else keep

    model, rule = (
        evaluate(agent, vs="odds", games=40, adjust=False).results[0]
        for agent in (words["language_model"](ask, concurrency=4), lambda view: view.card < 4)
    )
    assert (model.win_rate, model.illegal_actions) == (rule.win_rate, 0)
    assert threading.get_ident() not in threads or len(threads) > 1


def test_language_model(tmp_path, capsys):
    """Every other reply is invalid: as prose, or as a move that the seat does not have."""
    (file := tmp_path / "model.py").write_text(
        "import itertools\n"
        "calls = itertools.count()\n"
        "def ask(prompt):\n"
        "    forbidden = 'trade' if 'ANSWER: draw' in prompt else 'draw'\n"
        "    replies = ['ANSWER: keep', 'I keep.', 'ANSWER: keep', f'ANSWER: {forbidden}']\n"
        "    return replies[next(calls) % 4]\n"
    )
    result = words["main"]([str(file), "--games", "40"])
    assert result.illegal_actions == result.decisions // 2 > 0
    assert f"{result.illegal_actions} of {result.decisions}\n" in capsys.readouterr().out
