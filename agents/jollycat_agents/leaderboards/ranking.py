"""`leaderboard`: rank many entries, and say which places are real."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.leaderboards.folder import find_folders, kept_flags, open_board
from jollycat_agents.leaderboards.intake.entries import gather
from jollycat_agents.leaderboards.intake.labels import given_labels, own_labels
from jollycat_agents.leaderboards.intake.names_file import read_names
from jollycat_agents.leaderboards.plan import announce_changes, plan_board
from jollycat_agents.leaderboards.play.contest import Contest
from jollycat_agents.leaderboards.play.outline import outline
from jollycat_agents.leaderboards.play.trust import needs_sandbox
from jollycat_agents.leaderboards.private import refuse_if_published
from jollycat_agents.leaderboards.report.publish import publish
from jollycat_agents.leaderboards.report.standings import stored_board
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.leaderboards.settings import BoardSettings, GivenSettings
from jollycat_agents.policies.loading.specs import AgentLike, listed
from jollycat_agents.settings import lists_keywords
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_agents.workers import sandbox


@shows_progress
@one_blas_thread()
@lists_keywords(GivenSettings)
def leaderboard(
    *entries: AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike],
    out: storage.PathLike,
    **settings: Any,
) -> Board:
    """Rank entries (specs, policies, or classes of hand-ins), and publish the board in `out`.

    The other keywords are the flags of `jollycat leaderboard`, and `progress`: see `BoardSettings`.
    `out` holds only what may be published; the seed, the real names and the games lie beside it,
    in `OUT.private`. Games that still hold are not played again, and a setting that is left out
    keeps the board's value. A dictionary gives its entries their names.
    `names` is a CSV file of pseudonyms, and only `False` drops them from a board that has them.
    See docs/contests.md.
    """
    given = {k: value for k, value in vars(GivenSettings(**settings)).items() if value is not None}
    folders = find_folders(out, given.get("private"))
    kept = kept_flags(folders, given)
    plan = plan_board(BoardSettings(**kept | given))

    agents = [spec for each in entries for spec in listed(each)]
    intake = gather(agents, plan.rules, folders.out, plan.settings.folders)
    if names := plan.settings.names:
        refuse_if_published(Path(names), folders.out)
        labels = given_labels(intake.entries, read_names(Path(names), intake.entries))
    else:
        labels = own_labels(intake.entries)

    if needs_sandbox(intake.entries, plan.settings) and plan.settings.scheduler is None:
        sandbox.lacks()  # where there is none, this refuses the run before it has changed anything

    with open_board(folders, plan) as (store, seed, drawn):
        announce_changes(plan, kept)
        contest = Contest(intake.entries, plan, seed, store)
        contest.play()
        unscored = outline(contest, intake, labels, seed_was_drawn=drawn)
        store.keep_outline(unscored, contest.field.schedule_inputs)
        board = stored_board(store)
        publish(folders.out, folders.private, board)
    return board
