import io
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.planted import oddly_named
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.outlets.files import text_files
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.store import archive


@pytest.fixture(scope="module")
def result():
    return quick_audit(
        oddly_named(),
        "y",
        models=30,
        metric="accuracy",
        splits=None,
        protected=["=1+1"],
        epsilon=0.07,
        explainers=["lofo", "shap", "mdi"],
    )


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def repacked(content, name, change):
    members, out = members_of(content), io.BytesIO()
    members[name] = change(members[name])
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        for member, data in members.items():
            packed.writestr(member, data)
    return out.getvalue()


def npy(array):
    out = io.BytesIO()
    np.save(out, array, allow_pickle=True)
    return out.getvalue()


def test_a_saved_audit_gives_the_same_numbers_and_can_still_be_viewed_another_way(result, tmp_path):
    result.save(tmp_path / "a.mamcr")
    opened = load(tmp_path / "a.mamcr")
    assert text_files(opened.findings) == text_files(result.findings)
    assert opened.at(0.02, explainers=["shap"]).ranges.equals(result.at(0.02, explainers=["shap"]).ranges)
    assert opened.to_bytes() == result.to_bytes()


def test_rows_are_saved_only_when_asked(result):
    cell = np.float64(oddly_named().noise[7]).tobytes()
    assert not any(cell in content for content in members_of(result.to_bytes()).values())
    assert any(cell in content for content in members_of(result.to_bytes(rows=True)).values())
    assert load(result.to_bytes()).problem is None
    record, opened = result.evidence.models.records[9], load(result.to_bytes(rows=True))
    predicted = held_out_predictions(opened.problem, opened.evidence.models.records[9])
    assert predicted.equals(held_out_predictions(result.problem, record))
    assert (predicted.actual == predicted.predicted).mean() == pytest.approx(record.split_scores[record.recipe.split])


def test_a_failed_save_leaves_the_old_file(result, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    path = tmp_path / "a.mamcr"
    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        result.save(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.mamcr", b"old")]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("format.json", lambda data: data.replace(b"}", b"0}"), "newer MAMCR"),
        ("audit.json", lambda data: data[:-50], "damaged"),
        ("audit.json", lambda data: data.replace(b'"without": [1]', b'"without": [9]'), "do not fit"),
        ("audit.json", lambda data: data.replace(b'"fold": 0', b'"fold": 5'), "do not fit"),
        ("audit.json", lambda data: data.replace(b'"attribute": ', b'"attribute": 7'), "do not fit"),
        (
            "audit.json",
            lambda data: data.replace(b'"one_hot": 3, "pools": false', b'"one_hot": 0, "pools": false'),
            "do not fit",
        ),
        ("audit.json", lambda data: data.replace(b'"has_skill": true', b'"has_skill": "yes"'), "damaged"),
        ("arrays/1.npy", lambda _: npy(np.zeros((1, 2, 3))), "do not fit"),
        ("arrays/1.npy", lambda _: npy(np.array([{}], object)), "damaged"),
    ],
)
def test_a_bad_part_gets_a_clear_message(result, name, change, message):
    with pytest.raises(InputError, match=message):
        load(repacked(result.to_bytes(), name, change))


DAMAGES = {
    "a blank": lambda array: np.where(np.arange(array.size).reshape(array.shape) == 0, np.nan, array),
    "a large negative": lambda array: np.where(np.arange(array.size).reshape(array.shape) == 0, -(10**9), array),
    "another shape": lambda array: array[..., None],
    "a repeat": lambda array: np.concatenate([array[:1], array[:-1]]),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_array_is_refused_on_opening_or_does_no_harm(damage):
    content = (Path(__file__).parents[1] / "fixtures" / "version-3-own-model.mamcr").read_bytes()
    refused, arrays = (
        0,
        {name: np.load(io.BytesIO(data)) for name, data in members_of(content).items() if "npy" in name},
    )
    one_of_a_kind = {
        (array.shape[1:], array.dtype, len(array) // 50): name for name, array in arrays.items() if array.size
    }
    for name in (name for name in one_of_a_kind.values() if arrays[name].dtype.kind != "U"):
        try:
            opened = load(repacked(content, name, lambda _, name=name: npy(DAMAGES[damage](arrays[name]))))
        except InputError as error:
            refused += "damaged" in str(error)
        else:
            assert opened.summary and opened._repr_html_() and len(opened.decide()) and opened.using(["age"]).gap
    assert refused > 1


def test_the_bytes_do_not_depend_on_the_order_of_the_questions():
    questions = [
        lambda result: result.using(["noise"]),
        lambda result: result.weak_spots,
        lambda result: result.using(monotone={"noise": "rises"}),
        lambda result: result.interactions,
    ]
    saved = []
    for order in (questions, questions[::-1]):
        result = quick_audit(oddly_named(), models=5)
        for question in order:
            question(result)
        saved.append(result.to_bytes())
    assert saved[0] == saved[1]


def test_a_label_that_the_saved_rows_do_not_have_is_damage(result):
    values = result.problem.dataset.values.copy()
    values[0, result.evidence.features.index("=1+1")] = 3
    rows = archive.SavedRows(replace(result.problem.dataset, values=values), result.problem.plan)
    with pytest.raises(InputError, match="its labels do not fit"):
        load(archive.pack(archive.Saved(result.evidence, result.lens, rows)))


def test_a_fault_in_a_chart_is_not_blamed_on_the_file(result, monkeypatch):
    def faulty(_):
        raise TypeError("a fault of ours")

    content = result.to_bytes()
    monkeypatch.setattr("mamcr_core.questions.enough.section.size_chart", faulty)
    with pytest.raises(TypeError, match="a fault of ours"):
        assert load(content).charts


def test_a_flipped_or_missing_byte_never_gives_other_numbers(result):
    content, rng, refused = result.to_bytes(), np.random.default_rng(0), 0
    for position in [*rng.integers(len(content), size=40), *range(len(content) - 120, len(content), 3)]:
        for damaged in (
            content[:position],
            content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :],
        ):
            try:
                assert load(damaged).to_bytes() == content
            except InputError:
                refused += 1
    assert refused > 100


def test_a_file_that_unpacks_too_large_is_refused(result, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(InputError, match="too large"):
        load(repacked(result.to_bytes(), "audit.json", lambda data: data + b" " * 3_000_000))
