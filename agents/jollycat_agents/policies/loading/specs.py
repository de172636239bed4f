"""Agent specs: the one reader of the words and paths that name a policy."""

import itertools
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, cast

from jollycat_agents.policies.actor import Actor
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.built_in.heuristics import Constant, Threshold
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.interface import AnyPolicy, PolicyError, check_fit, is_policy
from jollycat_agents.policies.loading import files, sb3_zip
from jollycat_agents.policies.loading.user_code import FilePolicy, as_policy
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.rules import BUILT_IN, DEFAULT_RULES, Rules, RulesLike

AgentLike: TypeAlias = str | os.PathLike[str] | AnyPolicy | Callable[..., Any]

HEURISTICS = tuple(map(BuiltIn, ("random", "keep", "threshold:4", "careful:4", "odds")))
RUN_POLICY, FOLDER_AGENT = "policy.safetensors", "agent.py"
MAX_SPEC_LENGTH = 4096
SHIPPED = ("ppo", "equilibrium", "adaptive")
FIRST_PPO = BuiltIn("ppo:1")  # the first release's, which its runs go on playing against
_WORDS = ("random", "keep", "odds", *SHIPPED)
_RANKED = ("threshold", "careful")
_STYLED = "population"
_SUFFIXES = (files.SUFFIX, sb3_zip.SUFFIX, ".py")


@dataclass(frozen=True)
class Spec:
    """A spec, read: a built-in word or a path, and what follows its colon."""

    word: str | None = None
    path: Path | None = None
    argument: str | None = None


def load_policy(spec: AgentLike, rules: RulesLike = DEFAULT_RULES) -> Any:
    """The policy that a spec names, such as `careful:4` or a path; docs/agents.md lists them all.

    A class is built, and a function of a `View` or a Stable-Baselines3 model is wrapped. A live
    policy comes back as it is, unless it has an `on_illegal` to apply or is a torch module.
    The result has `probabilities`, or `initial_state` and `act` if the agent has memory.
    """
    return load_agent(spec, Rules.load(rules)).policy


def load_agent(spec: AgentLike, rules: Rules, players: int | None = None) -> Agent:
    with naming(spec):
        if isinstance(spec, str | os.PathLike):
            policy = build(parse_spec(spec), rules)
        else:
            policy = as_policy(spec, rules)
        check_fit(policy, rules, players)
    return Agent(name_of(spec), policy)


def name_of(spec: AgentLike) -> str:
    if isinstance(spec, str | os.PathLike):
        return str(os.fspath(spec))
    if isinstance(spec, FilePolicy):
        return Path(spec.spec).name
    if isinstance(spec, Actor):
        maker = getattr(spec.make, "func", spec.make)
        return str(getattr(maker, "__name__", "")).replace("<lambda>", "") or "Actor"
    return str(getattr(spec, "__name__", type(spec).__name__))


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, or for a namesake `name#2`, `name#3` and so on."""
    numbered = (f"{name}#{copy}" for copy in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if free not in taken)


def listed(agents: Any) -> list[AgentLike]:
    """The agents, in an order that is the same in every process, since the draws depend on it."""
    # A string can be iterated, and so can a policy such as `torch.nn.Sequential`.
    alone = isinstance(agents, str) or callable(agents) or is_policy(agents)
    if alone or isinstance(agents, Mapping) or not isinstance(agents, Iterable):
        return [agents]
    if not isinstance(agents, set | frozenset):
        return list(agents)
    if len({name_of(member) for member in agents}) < len(agents):
        raise UsageError("a set gives no order to agents that share a name: pass a list")
    return sorted(agents, key=name_of)


def heuristics(rules: Rules) -> tuple[str, ...]:
    """`HEURISTICS` for any rules: the threshold is a third of the ranks, so 4 in Jolly Cat."""
    rank = max(round(len(rules.copies) / 3), 1)
    return tuple(BuiltIn(spec.replace(":4", f":{rank}")) for spec in HEURISTICS)


def usual_opponent(rules: Rules) -> str:
    """`careful:4`, or what stands for it under these rules."""
    return heuristics(rules)[HEURISTICS.index("careful:4")]


def shipped_file(word: str) -> Path:
    return Path(__file__).parents[1] / "built_in" / f"{word}{files.SUFFIX}"


def is_agent_folder(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in (FOLDER_AGENT, RUN_POLICY))


@contextmanager
def naming(spec: AgentLike) -> Iterator[None]:
    """Put the agent's name in front of the errors that arise."""
    try:
        yield
    except UsageError as error:
        kind = PolicyError if isinstance(error, PolicyError) else UsageError
        name = name_of(spec)[:300] or "''"
        raise kind(f"agent {name}: {error}") from error.__cause__
    except OSError as error:
        raise UsageError(f"agent {name_of(spec)[:300]}: it cannot be read: {error}") from None


def parse_spec(spec: str | os.PathLike[str]) -> Spec:
    text = os.fspath(spec)
    if len(text) > MAX_SPEC_LENGTH:
        raise UsageError(f"a spec has at most {MAX_SPEC_LENGTH:,} characters, not {len(text):,}")
    bare = text.strip().strip("\"'").strip()
    if not bare:
        raise UsageError("the spec is empty")
    word, colon, argument = _split(text)
    is_word = (word in _WORDS and not colon) or f"{word}:{argument}" == FIRST_PPO
    if isinstance(spec, str) and (is_word or word in (*_RANKED, _STYLED)):
        if not (isinstance(spec, BuiltIn) or bare.lower().startswith(BUILT_IN)):
            _refuse_namesake(bare)
        return Spec(word=word, argument=argument)
    # Only a name after `.py:` is an argument, so the colon of `C:\agents` stays in its path.
    named = re.fullmatch(r"(.*\.py)[\"']?\s*:\s*(\w+)", bare, re.IGNORECASE | re.DOTALL)
    typed = [named[1]] if named else [text, bare]
    for candidate in [*typed, typed[-1].replace("\\", "/")]:
        if os.path.exists(expanded := os.path.expanduser(candidate)):
            return Spec(path=Path(expanded), argument=named[2] if named else None)
    if named or bare.lower().endswith(_SUFFIXES) or re.search(r"[/\\]", bare):
        raise UsageError("there is no such file or folder")
    raise UsageError(
        f"no such agent, file or folder{checks.suggestion(word, (*_WORDS, *_RANKED, _STYLED))}; "
        f"the built-in agents are {', '.join(_WORDS)}, threshold:T, careful:T and {_STYLED}:STYLE"
    )


def _refuse_namesake(name: str) -> None:
    """Stable-Baselines3's `save("ppo")` writes ppo.zip, which its `load("ppo")` then finds."""
    for path in (name, name + sb3_zip.SUFFIX):
        if is_agent_folder(Path(path)) or sb3_zip.is_archive(Path(path)):
            raise UsageError(
                f"it names both a built-in agent and one in the working directory: "
                f"write ./{path} for yours, or {BUILT_IN}{name.lower()} for ours"
            )


def _split(text: str) -> list[str]:
    """As a built-in name: its word, its colon and its argument."""
    name = text.strip().strip("\"'").strip().lower().removeprefix(BUILT_IN)
    return [part.strip() for part in name.partition(":")]


def built_in_pool(spec: object) -> tuple[str, ...] | None:
    """The members of the built-in pool that this names, if it names one."""
    if not isinstance(spec, str) or _split(spec)[0] != _STYLED:
        return None
    with naming(spec):
        read = parse_spec(spec)
    return POOLS.get(f"{read.word}:{read.argument}".removesuffix(":"))


def build(spec: Spec, rules: Rules) -> AnyPolicy:
    if spec.path is None:
        return _built_in(spec, rules)
    path, suffix = spec.path, spec.path.suffix.lower()
    if path.is_dir():
        if (path / FOLDER_AGENT).is_file():
            return cast(AnyPolicy, FilePolicy(path / FOLDER_AGENT, "policy", rules, in_folder=True))
        if (path / RUN_POLICY).is_file():
            return files.read_policy(path / RUN_POLICY)
        raise UsageError(f"the folder holds neither {RUN_POLICY} nor {FOLDER_AGENT}")
    if suffix == ".py":
        return cast(AnyPolicy, FilePolicy(path, spec.argument or "policy", rules))
    if suffix == files.SUFFIX:
        return files.read_policy(path)
    if suffix == sb3_zip.SUFFIX or sb3_zip.is_archive(path):
        return sb3_zip.read_archive(path, rules)
    raise UsageError(
        f"an agent's file must end in one of {', '.join(_SUFFIXES)}, "
        "or be a Stable-Baselines3 model"
    )


def _styled(name: str, rules: Rules) -> AnyPolicy:
    from jollycat_agents.policies.built_in.styles import STYLES, Styled  # loads Numba

    if f"{_STYLED}:{name}".removesuffix(":") in POOLS:
        raise UsageError("it is a pool of opponents, and only one agent can stand here")
    return Styled(rules, STYLES[checks.one_of("the style", name, STYLES)])


def _built_in(spec: Spec, rules: Rules) -> AnyPolicy:
    if spec.word in _RANKED:
        text = spec.argument or ""
        rank = int(text) if re.fullmatch(r"[0-9]{1,9}", text) else text
        below = checks.whole_number(f"the rank T in {spec.word}:T", rank, 0, len(rules.copies))
        return Threshold(rules, below, careful=spec.word == "careful")
    if spec.word == _STYLED:
        return _styled(spec.argument or "", rules)
    if spec.word in SHIPPED:
        return files.read_policy(shipped_file("_".join(filter(None, (spec.word, spec.argument)))))
    if spec.word == "odds":
        from jollycat_agents.policies.built_in.odds import shared_odds  # loads Numba

        return shared_odds(rules)
    return Constant(0.5 if spec.word == "random" else 0.0)
