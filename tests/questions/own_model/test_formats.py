"""ONNX files, scorecards, coefficients and plain functions give their own predictions, or are refused by cause."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support.column_types import TYPES, saved, typed_table
from support.planted import mixed
from support.problems import TASKS, quick_audit

from mamcr_core import InputError
from mamcr_core.catalogue.own_model import NO_CHANCES
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.questions.own_model import model_files
from mamcr_core.questions.own_model.feeding import check_model
from mamcr_core.questions.own_model.model_files import read_model

pytestmark = pytest.mark.usefixtures("in_this_process")
FRAME = mixed(rows=700).fillna(0).round(3)
LOG_ODDS = 0.2 + 2 * FRAME["size"] - 1.5 * (FRAME.colour == "green")


def chances(feed, content, frame=FRAME):
    model = read_model(content) if isinstance(content, bytes) else content
    return feed(frame, model).ask(check_model)[0]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usually(0, 1, 2)
def test_our_own_files_come_back_with_the_same_predictions(seed, tmp_path, adopt):
    pytest.importorskip("onnxruntime")
    rng, task, form = np.random.default_rng(seed), TASKS[seed % 3], ["csv", "frame", "german.csv", "parquet"][seed % 4]
    frame = typed_table(rng, task, ["date", *rng.choice([name for name in TYPES if name != "date"], 7, False)])
    training, held_out = (saved(part, tmp_path / f"{len(part)}.{form}") for part in (frame[:350], frame[350:]))
    options = {"held_out": held_out, "split_by": "row"}
    result = quick_audit(training, models=2, explainers=["dalex"], model_class="additive", **options)
    ours = result.model("reference-1")
    expected = result.test_rows("reference-1").filter(regex="^probability|^predicted$").select_dtypes("number")
    for content in (ours.to_onnx(), to_csv(ours.scorecard()).encode()):
        found = adopt(training, model=read_model(content), **options).ask(check_model)[0]
        np.testing.assert_allclose(found[350:], expected, atol=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "term,coefficient\n(Intercept),0.2\nsize,2\ncolourgreen,-1.5\n",
        ",0\nIntercept,0.2\nC(colour)[T.green],-1.5\nsize,2.0\n",
        "Model of May,\n,\nterm,coefficient\nintercept,0.2\nsize,2\ncolour_green,-1.5\n",
        "const;0,2\r\nSize;2\r\ncolour_green;-1,5\r\n",
        '\ufeff"","Estimate","Std. Error"\n"(Intercept)",0.2,1\n"size",2,1\n"colour[T.green]",-1.5,1\n\n',
    ],
)
def test_coefficients_as_programs_write_them(feed, text):
    assert chances(feed, text.encode())[:, 0] == pytest.approx(expit(LOG_ODDS))


@pytest.mark.parametrize(
    "text",
    [
        "feature,value,from,below,points\n,,,,600\nsize,,,0,-40\nsize,,0,,35\ncolour,green,,,-20\ncolour,else,,,0\n",
        'variable,bin,points\nbasepoints,,600\nsize,"[-inf,0.0)",-40\nsize,"[0.0,inf)",35\ncolour,Green,-20\n'
        "colour,red,0\ncolour,blue,0\n",
    ],
)
def test_a_typed_scorecard_keeps_its_order_and_gets_chances(feed, text):
    brought = feed(FRAME, read_model(text.encode()))
    points = np.where(FRAME["size"] < 0, -40, 35) - 20 * (FRAME.colour == "green")
    found, notes = brought.ask(lambda problem, own: (check_model(problem, own)[0][:, 0], own.own_class.notes))
    assert pd.Series(found).rank().tolist() == points.rank().tolist() and NO_CHANCES in notes
    assert found[:500].mean() == pytest.approx((FRAME.y[:500] == "yes").mean(), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("feature,value,points\ncolour,red,5\n", "says nothing of 'colour' being"),
        ("feature,from,below,points\nsize,,1,5\nsize,0,,7\n", "more than one line"),
        ("feature,from,to,points\nsize,0,1,5\n", "Name its ends 'from' and 'below'"),
        ("term,coefficient\nsize,two\n", "Row 2 .* 'two' where a number belongs"),
        ("term,coefficient\nheight,2\n", "needs 'height'"),
        ("a,b,c\n1,2,3\n", "no column 'points' or 'coefficient'"),
        (",,\n,,\n", "only empty cells"),
        ("\x08\x08\xff\xff", "damaged or cut off"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(feed, text, cause):
    with pytest.raises(InputError, match=cause):
        chances(feed, text.encode("latin-1"))


def log_odds(rows):
    return 0.2 + 2 * rows["size"] - 1.5 * (rows.colour == "green")


@pytest.mark.parametrize(
    "function",
    [
        lambda rows: expit(log_odds(rows)),
        lambda rows: list(expit(-log_odds(rows))),
        lambda rows: pd.DataFrame({"yes": expit(log_odds(rows)), "no": expit(-log_odds(rows))}),
        lambda rows: np.column_stack([expit(-log_odds(rows)), expit(log_odds(rows))]),
    ],
)
def test_a_function_may_give_chances_in_any_usual_form(feed, function):
    assert chances(feed, function)[:, 0] == pytest.approx(expit(LOG_ODDS))


def test_a_function_may_give_scores_or_labels_and_a_wrong_shape_is_refused(feed):
    assert np.corrcoef(logit(chances(feed, log_odds)[:, 0]), LOG_ODDS)[0, 1] == pytest.approx(1)
    decided = chances(feed, lambda rows: np.where(log_odds(rows) > 0, "yes", "no"))[:, 0]
    assert ((decided > 0.5) == (LOG_ODDS > 0)).all()
    with pytest.raises(InputError, match="an array of shape"):
        chances(feed, lambda rows: [0.5])


def test_a_function_gets_reliance_and_curves(place):
    result = place(mixed("regression", 700), lambda rows: 100 + 20 * rows["size"], models=12)
    assert result.own_model.set_index("feature").theta.to_dict() == {"size": 1, "weight": 0, "colour": 0, "noise": 0}
    curve = result.findings.effects[result.evidence.features.index("size")].main
    assert curve.own_levels == pytest.approx(100 + 20 * np.array(curve.axis.values), abs=1e-3)


def test_an_onnx_file_that_reaches_for_other_files_or_operators_is_refused():
    from onnx import TensorProto, helper

    def file(node, *tensors):
        return helper.make_model(helper.make_graph([node], "g", [], [], tensors)).SerializeToString()

    outside = TensorProto(name="w", data_location=TensorProto.EXTERNAL)
    with pytest.raises(InputError, match="in other files"):
        read_model(file(helper.make_node("Constant", [], ["y"], value=outside)))
    with pytest.raises(InputError, match="'PyOp', which is not standard"):
        read_model(file(helper.make_node("PyOp", [], ["y"], domain="mine")))


def test_a_missing_library_gives_the_command(monkeypatch):
    monkeypatch.setattr(model_files, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[catboost\]"'):
        read_model(b"CBM1....")
