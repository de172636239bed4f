"""A board's *outline*: all that a finished run knows of it, apart from the figures.

With the outline in the store, the standings need neither the entries' files nor that run.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

from jollycat_agents import extras
from jollycat_agents.leaderboards.intake.entries import Intake
from jollycat_agents.leaderboards.intake.sources import sources
from jollycat_agents.leaderboards.plan import limits_of
from jollycat_agents.leaderboards.play.admission import shipped_answers
from jollycat_agents.leaderboards.play.contest import Contest
from jollycat_agents.leaderboards.play.field import Field
from jollycat_agents.leaderboards.play.reasons import nameless_reason, own_reason
from jollycat_agents.leaderboards.play.trust import has_strangers_code
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_agents.leaderboards.settings import PUBLIC
from jollycat_agents.policies.loading.specs import heuristics


def outline(
    contest: Contest, intake: Intake, labels: Mapping[str, str], *, seed_was_drawn: bool
) -> Board:
    """The board of a contest that has been played, with entries that have no scores yet."""
    plan, settings = contest.plan, contest.plan.settings
    found = {each.name: each for each in (*_passed(contest.field), *_failed(contest.field))}
    return Board(
        seed=contest.seed,
        seed_is_secret=seed_was_drawn and not settings.final,
        final=settings.final,
        rules=asdict(plan.rules),
        players=plan.sizes,
        games=settings.games,
        head_to_head=plan.head_to_head,
        method="adjusted" if settings.adjust else "plain",
        max_rounds=plan.max_rounds,
        fair_share=sum(1 / size for size in plan.sizes) / len(plan.sizes),
        rank_by=settings.rank_by,
        pools=tuple(settings.pools),
        exact_gains=plan.exact_gains,
        sampled_gains=plan.sampled_gains,
        panel=heuristics(plan.rules),
        limits=asdict(limits_of(settings)),
        versions=extras.versions(),
        entries=tuple(
            replace(found[e.name], label=labels[e.name], built_in=e.built_in, sha256=e.sha256)
            for e in intake.entries
        ),
        trusted=settings.trust and has_strangers_code(intake.entries),
        sandbox_lacks=contest.sandbox_lacks,
        flags={name: getattr(settings, name) for name in PUBLIC},
        pseudonymous=bool(settings.names),
        sources=sources(intake, bool(settings.names)),
        passed_over=tuple(intake.passed_over),
    )


def _passed(field: Field) -> Iterator[Standing]:
    profiles = {packed.name: field.profiles[packed.digest] for packed in field.running}
    shipped = shipped_answers(field.plan.setups) if profiles else {}
    for packed in field.running:
        profile = profiles[packed.name]
        chart = profile.chart
        alike = [name for name, other in profiles.items() if profile.is_like(other.answers)]
        copied = [spec for spec, answers in shipped.items() if profile.is_like(answers)]
        yield Standing(
            name=packed.name,
            hash=packed.digest,
            status="ok",
            looks_back=profile.looks_back,
            is_actor=profile.is_actor,
            plays_like=tuple(name for name in alike if name != packed.name),
            plays_like_shipped=() if packed.is_built_in else tuple(copied),
            chart=None if chart is None else tuple(map(tuple, chart.round(3).tolist())),
        )


def _failed(field: Field) -> Iterator[Standing]:
    pseudonymous = bool(field.plan.settings.names)
    for entry in field.entries:
        digest = entry.packed.digest if entry.packed else None
        if failure := entry.failure or field.failures.get(digest or ""):
            reason = own_reason(entry, failure, field.entries)
            yield Standing(
                name=entry.name,
                hash=digest,
                status=failure.status,
                reason=reason,
                public_reason=nameless_reason(failure.status, reason) if pseudonymous else reason,
            )
