"""Generated tables that mix the traits of real ones, with meaningless column names and a known truth."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

SCALES = (
    ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
    ["nie", "selten", "manchmal", "oft", "immer"],
    ["<18", "18-24", "25-34", "35-54", "55+"],
    ["muy bajo", "bajo", "medio", "alto", "muy alto"],
)
Term = Callable[[pd.DataFrame], np.ndarray]


@dataclass
class Generated:
    frame: pd.DataFrame
    traits: list[str]
    terms: list[tuple[tuple[str, ...], Term]]  # the columns of each part of the truth, and that part
    is_binary: bool
    copies: dict[str, str] = field(default_factory=dict)  # a column that only follows another, and that one
    dummies: tuple[str, ...] = ()
    entity: str | None = None
    leak: str | None = None
    best: float = 0.0  # the R² or accuracy of the truth itself, on new entities

    def signal(self, frame: pd.DataFrame) -> np.ndarray:
        return sum((term(frame) for _, term in self.terms), np.zeros(len(frame)))


class _Builder:
    def __init__(self, seed: int) -> None:
        self.rng = rng = np.random.default_rng([22, seed])
        self.rows = int(rng.choice([1200, 1800, 3000]))
        self.names = (f"{letter}{rng.integers(10, 99)}" for letter in rng.permutation(list("abcdefghijklmnpqrstuvwz")))
        self.table = Generated(pd.DataFrame(index=range(self.rows)), [], [], is_binary=bool(rng.integers(2)))
        self.hidden = np.zeros(self.rows)  # each entity's own level

    def add(self, values: object) -> str:
        self.table.frame[name := next(self.names)] = values
        return name

    def acts(self, term: Term, *columns: str) -> None:
        self.table.terms.append((columns, term))

    def size(self) -> float:
        return float(self.rng.choice([-1, 1]) * self.rng.uniform(0.7, 1.4))

    def normal(self) -> np.ndarray:
        return self.rng.normal(size=self.rows).round(3)

    def line(self) -> None:
        name, slope = self.add(self.normal()), self.size()
        self.acts(lambda frame: slope * frame[name].to_numpy(), name)

    def skewed(self) -> None:
        name, slope = self.add(np.exp(3 + 0.8 * self.normal()).round(1)), self.size()
        self.acts(lambda frame: slope * (np.log(frame[name].to_numpy()) - 3), name)

    def flags(self) -> None:
        """Some are so rare that they never meet."""
        for share in (0.01, 0.02, 0.015):
            self.add((self.rng.random(self.rows) < share).astype(int))
        name, step = self.add((self.rng.random(self.rows) < 0.4).astype(int)), self.size()
        self.acts(lambda frame: step * (frame[name].to_numpy() - 0.4), name)

    def labels(self, count: int = 5, effects: np.ndarray | None = None, prefix: str = "k") -> None:
        effects = self.rng.normal(size=count) if effects is None else effects
        of = {f"{prefix}{code:03d}": effect for code, effect in enumerate(effects - effects.mean())}
        name = self.add(self.rng.choice(list(of), self.rows))
        self.acts(lambda frame: frame[name].map(of).to_numpy(), name)

    def many_labels(self) -> None:
        self.labels(count := int(self.rng.integers(60, self.rows // 15)), self.rng.normal(0, 1.5, count), "P")

    def tied_labels(self) -> None:
        count = int(self.rng.integers(4, 18))
        self.labels(count, 3 * self.size() * (np.arange(count) >= count - self.rng.integers(1, 3)))

    def ordered(self) -> None:
        scale, step = SCALES[self.rng.integers(len(SCALES))], 0.7 * self.size()
        name = self.add(self.rng.choice(scale, self.rows, p=[0.1, 0.2, 0.25, 0.3, 0.15]))
        self.acts(lambda frame: step * (frame[name].map(scale.index).to_numpy() - 2), name)

    def dummies(self) -> None:
        count = int(self.rng.integers(4, 8))
        codes, effects = self.rng.integers(count, size=self.rows), self.rng.permutation(np.linspace(-2, 2, count))
        kept = range(self.rng.integers(2), count)  # the first may have been dropped
        names = self.table.dummies = tuple(self.add((codes == code).astype(int)) for code in kept)
        self.acts(lambda frame: effects[0] + frame[list(names)].to_numpy() @ (effects[kept] - effects[0]), *names)

    def dip(self) -> None:
        name, middle, bend = (
            self.add(self.rng.uniform(0, 40, self.rows).round(1)),
            self.rng.uniform(12, 28),
            self.size(),
        )
        self.acts(lambda frame: bend * ((frame[name].to_numpy() - middle) ** 2 / 130 - 1), name)

    def squared(self) -> None:
        name, top = self.add(ages := self.rng.integers(18, 73, self.rows)), self.rng.uniform(38, 52)
        self.table.copies[self.add(ages**2)] = name
        self.acts(lambda frame: 1 - (frame[name].to_numpy() - top) ** 2 / 200, name)

    def near_copy(self) -> None:
        self.line()
        name = self.table.terms[-1][0][0]
        self.table.copies[self.add(self.table.frame[name] + 0.2 * self.normal())] = name

    def opposite(self) -> None:
        kind = self.add(np.where(self.rng.random(self.rows) < self.rng.uniform(0.3, 0.7), "u", "v"))
        dose = self.add(self.rng.uniform(0, 10, self.rows).round(2))
        self.acts(lambda frame: np.where(frame[kind] == "u", 0.5, -0.5) * (frame[dose].to_numpy() - 5), dose, kind)

    def rare_strong(self) -> None:
        name = self.add((self.rng.random(self.rows) < 0.012).astype(int))
        self.acts(lambda frame: 4.0 * frame[name].to_numpy(), name)

    def entities(self, form: str) -> None:
        """Each has a hidden level, and two columns of noise that tell it from the others."""
        size = int(self.rng.choice([10, 15, 20]))
        who, visit = np.divmod(np.arange(self.rows), size)
        order = self.rng.permutation(self.rows) if self.rng.random() < 0.5 else np.arange(self.rows)
        who, visit, spelling = who[order], visit[order], self.rng.integers(3)
        if form == "replicates":
            ids = [f"{301 + each}{'_-.'[spelling]}r{turn + 1}" for each, turn in zip(who, visit, strict=True)]
        elif form == "panel":
            ids = [f"{['Land', 'Firma', 'Ort'][spelling]} {each}" for each in who]
            self.add(2000 + visit)
        else:
            ids = [[f"K-{10_000 + each}", 520_000 + each, f"{each}{'' if each % 6 else 'D'}"][spelling] for each in who]
        self.table.entity, self.hidden = self.add(ids), self.rng.normal(0, 2, who.max() + 1)[who]
        for fixed in self.rng.normal(size=(2, who.max() + 1)):
            self.add((fixed[who] + 0.15 * self.normal() * (form == "replicates")).round(3))

    def outcome(self, leak: str) -> Generated:
        table, rng = self.table, self.rng
        signal = table.signal(table.frame)
        if table.is_binary:
            y = (signal + self.hidden + rng.logistic(size=self.rows) > 0).astype(int)
            table.best = float(max(((signal > cut) == y).mean() for cut in (-0.5, 0, 0.5, -np.inf, np.inf)))
        else:
            y = (100 + 10 * (signal + self.hidden + rng.normal(size=self.rows))).round(1)
            table.best = float(np.corrcoef(signal, y)[0, 1] ** 2)
        if leak and not table.is_binary:
            other = self.add(rng.integers(80, 120, self.rows))
            made = (y / table.frame[other]).round(4) if leak == "first" else y - table.frame[other]
            table.leak = self.add(made)
        elif leak == "first":
            wrong = rng.random(self.rows) < 0.006
            table.leak = self.add(np.where((y == 1) != wrong, rng.lognormal(7, 1, self.rows).round(2), 0))
        elif leak:
            ends = rng.uniform(700, 1100, self.rows)
            table.leak = self.add(np.where(y == 1, ends * rng.random(self.rows) ** 1.3, ends).round())
        table.frame = table.frame[rng.permutation(table.frame.columns)].assign(y=y)
        return table


PLAIN = ("line", "skewed", "flags", "labels")
TRAITS = (
    "many_labels", "tied_labels", "ordered", "dummies", "dip", "squared", "near_copy", "opposite", "rare_strong",
    "entity", "leak",
)  # fmt: skip


def generate(seed: int, *, plain: bool) -> Generated:
    """Every table has two plain causes and two columns of noise. One that is not plain has up to three traits too."""
    builder = _Builder(seed)
    rng, leak = builder.rng, ""
    traits = [] if plain else rng.choice(TRAITS, rng.integers(1, 4), replace=False).tolist()
    for trait in ("line", *rng.choice(PLAIN, 1 + 2 * plain, replace=False), *traits):
        if trait == "entity":
            builder.entities(form := str(rng.choice(["serial", "replicates", "panel"])))
            traits[traits.index(trait)] = form
        elif trait == "leak":
            leak = str(rng.choice(["first", "second"]))
        else:
            getattr(builder, trait)()
    builder.add(builder.normal())
    builder.add(rng.integers(1, 100, builder.rows))
    builder.table.traits = traits
    return builder.outcome(leak)
