"""`benchmark`: one agent's three scores, or learning methods compared over their seeds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, overload

from jollycat_agents import extras, storage
from jollycat_agents.benchmarking import seeds, stored_scores
from jollycat_agents.benchmarking.baselines import baselines_for
from jollycat_agents.benchmarking.checkpoints import Grading
from jollycat_agents.benchmarking.report.write import FILES, write_report
from jollycat_agents.benchmarking.results import AgentScores, Benchmark, Method
from jollycat_agents.benchmarking.runs import read_methods
from jollycat_agents.benchmarking.scores import three_scores
from jollycat_agents.benchmarking.settings import BenchmarkSettings, Methods
from jollycat_agents.cores import cores
from jollycat_agents.policies.loading.specs import AgentLike, listed
from jollycat_agents.policies.loading.training_size import judged_table
from jollycat_agents.settings import lists_keywords
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_agents.workers.packing import pack_agent
from jollycat_agents.workers.runner import check_workers
from jollycat_env.errors import UsageError
from jollycat_env.options import check_flag, check_seed


@overload
def benchmark(subject: Methods, /, **settings: Any) -> Benchmark: ...
@overload
def benchmark(subject: AgentLike, /, **settings: Any) -> AgentScores: ...
@shows_progress
@one_blas_thread()
@lists_keywords(BenchmarkSettings)
def benchmark(subject: Methods | AgentLike, /, **settings: Any) -> Benchmark | AgentScores:
    """Give an agent's three scores, or compare the learning methods in a dictionary.

    A method is a name for several runs, one for each seed: a list, or a pattern such as
    `"runs/ppo-*"`. A run is an agent, a dictionary from steps to agents, or a folder of checkpoints
    whose names hold their steps. With `out`, the figure, the tables and the JSON are written there,
    and a later call grades only what is missing. The keywords are the flags of
    `jollycat benchmark`, and `progress`. See docs/benchmark.md.
    """
    given = BenchmarkSettings(**settings)
    check_seed(given.seed)
    check_workers(given.workers, given.scheduler)
    if isinstance(subject, Mapping):
        return _compare_methods(subject, given)
    if listed(subject) != [subject] or given.out is not None:
        raise UsageError(
            'a report, or several runs, needs methods with names: "ppo=runs/ppo-*" on the command '
            'line, or {"ppo": [run, ...]} in Python'
        )
    setup = judged_table([subject], given.players, given.rules, given.tokens)
    work = {"workers": given.workers or _usual_workers(subject), "scheduler": given.scheduler}
    return three_scores(subject, setup, int(given.seed), progress=given.progress, **work)


def _usual_workers(agent: AgentLike) -> int:
    try:
        pack_agent(agent, "")
    except UsageError:  # it cannot be sent to a worker
        return 1
    return cores()


def _compare_methods(given: Methods, settings: BenchmarkSettings) -> Benchmark:
    methods = read_methods(given)
    last = [run.agents[method.steps[-1]] for method in methods for run in method.runs]
    setup = judged_table(last, settings.players, settings.rules, settings.tokens)
    grading, anew = Grading(methods, setup, settings), check_flag("overwrite", settings.overwrite)
    with _folder(settings) as out:
        graded = grading.grade(stored_scores.StoredScores(out, anew=anew))
        found = [seeds.method_of(each.name, graded[each.name], len(each.runs)) for each in methods]
        result = Benchmark(
            players=setup.players,
            methods={method.name: method for method in found},
            differences=seeds.differences(found),
            baselines=baselines_for(setup),
            notes=(*_failures(found), *(note for method in methods for note in method.notes())),
            seed=int(settings.seed),
            rules=asdict(setup.rules),
            versions=extras.versions(),
        )
        if out:
            write_report(out, result)
    return result


@contextmanager
def _folder(settings: BenchmarkSettings) -> Iterator[Path | None]:
    if settings.out is None:
        yield None
        return
    out = storage.folder_path(settings.out)
    taken = [name for name in FILES if (out / name).exists()]
    if taken and not (out / stored_scores.FOLDER).is_dir() and not settings.overwrite:
        raise UsageError(
            f"{out} holds {taken[0]}, and is no benchmark's report: "
            "choose another --out, or pass --overwrite"
        )
    with storage.sole_writer(out):
        (out / stored_scores.FOLDER).mkdir(exist_ok=True)
        yield out


def _failures(methods: Sequence[Method]) -> Iterator[str]:
    for method in methods:
        for each in (checkpoint for checkpoint in method.checkpoints if checkpoint.failure):
            at = "" if each.steps is None else f" at {each.steps:,} steps"
            yield f"{method.name} has no mean{at}, since {each.run} failed: {each.failure}"
