"""Small seeded tables whose truth is known."""

import numpy as np
import pandas as pd

ODD_NAMES = ["<b>x</b>", "a*b*c", "=1+1"]


def labels(logit, rng):
    return (rng.random(len(logit)) < 1 / (1 + np.exp(-logit))).astype(int)


def planted(rows=4000, seed=0):
    """`strong` cannot be replaced, `copy_a` and `copy_b` replace each other, and `noise` says nothing."""
    rng = np.random.default_rng(seed)
    strong, shared, noise = rng.normal(size=(3, rows))
    copies = {name: shared + 0.1 * rng.normal(size=rows) for name in ("copy_a", "copy_b")}
    return pd.DataFrame({"strong": strong, **copies, "noise": noise, "y": labels(2.5 * strong + 2 * shared, rng)})


def mixed(task="binary", rows=400, seed=0):
    """Numbers, a category and blanks, with a target of any task."""
    rng = np.random.default_rng(seed)
    size, weight, noise = rng.normal(size=(3, rows))
    colour = rng.choice(["red", "green", "blue"], rows)
    signal = 2 * size + weight + 1.5 * (colour == "red")
    if task == "binary":
        target = np.where(labels(signal, rng), "yes", "no")
    elif task == "regression":
        target = 100 + 10 * (signal + rng.normal(size=rows))
    else:
        target = np.array(["low", "mid", "top"])[np.digitize(signal + rng.normal(size=rows), [-0.5, 1.5])]
    weight = np.where(rng.random(rows) < 0.05, np.nan, weight)
    return pd.DataFrame({"size": size, "weight": weight, "colour": colour, "noise": noise, "y": target})


def xor(rows=1000, seed=0):
    """`a` and `b` decide together, with a tenth of the labels flipped."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (rows, 4)), columns=["a", "b", "noise_1", "noise_2"])
    return frame.assign(y=((frame.a > 0) ^ (frame.b > 0) ^ (rng.random(rows) < 0.1)).astype(int))


def with_a_pair(rows=1500, seed=0):
    """`dose` raises `y` on one side and lowers it on the other. Where `site` is over 1, `y` is three times as noisy."""
    rng = np.random.default_rng(seed)
    (age, dose, site), side = rng.normal(size=(3, rows)), rng.choice(["<b>left</b>", "right"], rows)
    y = 2 * age + np.where(side == "right", dose, -dose) + np.where(site > 1, 3, 1) * rng.normal(size=rows)
    return pd.DataFrame({"age": age, "dose": dose, "site": site, "side": side, "y": y})


def oddly_named(rows=400, seed=0):
    return mixed(rows=rows, seed=seed).rename(columns=dict(zip(["size", "weight", "colour"], ODD_NAMES, strict=True)))


def patients(seed=0, signal=False, count=60, visits=20):
    """The outcome is a coin toss for each patient, unless `pulse` is to say something of each visit."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "patient_id": 101 + np.arange(count),
            "height": rng.normal(size=count).round(3),
            "clinic": rng.choice(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), count),
            "y": rng.integers(2, size=count),
        }
    )
    frame = people.loc[people.index.repeat(visits)].reset_index(drop=True).assign(pulse=rng.normal(size=count * visits))
    return frame.assign(y=labels(2 * frame.pulse + 2 * frame.y - 1, rng)) if signal else frame


def walks(seed=0, rows=1000):
    """Unrelated random walks."""
    steps = np.random.default_rng(seed).normal(size=(rows, 4))
    return pd.DataFrame(steps.cumsum(0), columns=list("abcy")).assign(date=pd.date_range("2020-01-01", periods=rows))


def wide(seed=0):
    """With 40 columns of noise, so that a run lasts long enough to be interrupted."""
    return planted(2000, seed).join(pd.DataFrame(np.random.default_rng(9).normal(size=(2000, 40))).add_prefix("x"))
