"""sb3-contrib's `MaskablePPO`, with only its buffer changed to credit each seat."""

from benchmarks.baselines.learner import Learner, Settings, Trained
from benchmarks.trainers.stock_ppo import SETTINGS, train_stock


def train_maskable_ppo(decisions: int, seed: int, settings: Settings) -> Trained:
    rollout = settings["tables"] * settings["n_steps"]
    model, _ = train_stock(decisions // rollout * rollout, seed, **settings)
    return Trained(model, model.num_timesteps)


def trials(scale: int) -> list[Settings]:
    return [
        SETTINGS | {"tables": 32 * scale, "n_steps": 64, "batch_size": 512 * scale},
        {"reward": "tokens", "gamma": 0.0},
        {"n_epochs": 3},
        {"learning_rate": 0.008},
        {"ent_coef": 0.05},
        {"ent_coef": 0.005},
        {"vf_coef": 0.5},
        {"reward": "tokens", "gamma": 0.5},
    ]


MASKABLE_PPO = Learner(
    "MaskablePPO",
    "Stock sb3-contrib, with only its buffer changed to credit each seat.",
    train_maskable_ppo,
    trials,
)
