"""Every format gives back the model that was saved, or says beforehand what it would lose."""

import tempfile
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.formats.json_models import from_document
from structured_rl.formats.saving import LossyConversion, save
from structured_rl.reading.names import Names

pytestmark = pytest.mark.filterwarnings("ignore::structured_rl.reading.rows.RowsChanged")

LABELS = ["[red]", "$x$", "=1+1", "é", "a,b", "x;y", "-z", "'=", "日本", "//", "50%"]
SMALL_FRACTIONS = st.fractions(0, 1, max_denominator=100)
FRACTIONS = st.fractions(0, 1, max_denominator=10**30)


@st.composite
def models(draw, numbers, forms):
    shape = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))

    def row(size):
        cuts = sorted(draw(st.lists(numbers, min_size=size - 1, max_size=size - 1)))
        return [high - low for low, high in zip([0, *cuts], [*cuts, 1])]

    def labels(count):
        return draw(st.permutations(LABELS))[:count]

    rewards = {
        "bernoulli": lambda: draw(numbers),
        "deterministic": lambda: {str(5 * draw(numbers) - 2): 1},
        "mean": lambda: {"mean": draw(numbers)},
        "wide mean": lambda: {"mean": 5 * draw(numbers) - 2},
        "finite": lambda: dict(zip(["0", "1/3", "1"], row(3))),
        "by next state": lambda: {"by_next_state": {str(y): draw(numbers) for y in range(len(shape))}},
    }
    mix = draw(st.sampled_from(forms))
    document = {
        "transitions": [[row(len(shape)) for _ in range(count)] for count in shape],
        "rewards": [[rewards[draw(st.sampled_from(mix))]() for _ in range(count)] for count in shape],
        "states": labels(len(shape)) if draw(st.booleans()) else None,
        "actions": [labels(count) for count in shape] if draw(st.booleans()) else None,
    }
    return from_document(document)[0]


def round_trip(mdp, suffix):
    with tempfile.TemporaryDirectory() as folder:
        assert save(Path(folder, f"m{suffix}"), mdp) == []
        again, _ = srl.load(Path(folder, f"m{suffix}"))
    assert (again, again.names) == (mdp, mdp.names)


BY_WORD = [["bernoulli", "deterministic", "mean", "wide mean"], ["bernoulli", "deterministic", "by next state"]]


@given(models(FRACTIONS, [*BY_WORD, ["finite", "mean", "by next state"]]))
def test_json(mdp):
    round_trip(mdp, ".json")


@given(models(FRACTIONS, BY_WORD), st.sampled_from([".csv", ".TSV"]))
def test_csv(mdp, suffix):
    round_trip(mdp, suffix)


@given(models(SMALL_FRACTIONS, BY_WORD))
def test_npz(mdp):
    round_trip(mdp, ".npz")


@settings(max_examples=20)
@given(models(FRACTIONS, [["bernoulli"], ["deterministic"], ["mean", "wide mean"]]))
def test_drn(mdp):
    round_trip(mdp, ".drn")


@pytest.mark.parametrize("suffix", [".json", ".csv", ".drn"])
def test_more_than_4300_digits(suffix):
    tiny = F(1, 3**10_000)
    round_trip(srl.MDP([[[tiny, 1 - tiny]], [[1, 0]]], [[tiny], [1 / tiny]]), suffix)


def test_the_spelling_of_an_accent_is_no_loss(tmp_path):
    assert save(tmp_path / "m.csv", *bandit(0.5, names=Names((" e\u0301",)))) == []


def bandit(*rewards, names=None):
    return srl.MDP([[[1]] * len(rewards)], [rewards], names), None


@pytest.mark.parametrize(
    ("model", "suffix", "loss"),
    [
        (srl.load("two-cluster"), ".csv", "the structure"),
        (bandit("1/9999991"), ".npz", "precision"),
        (bandit(F("0.3333333333333333")), ".npz", "precision"),
        ((srl.MDP([[[1 - F(1, 10**400), F(1, 10**400)]], [[1, 0]]], [[0], [0]]), None), ".npz", "precision"),
        (bandit({0: 0.5, 0.5: 0.5}), ".csv", "reward distribution"),
        (bandit({0: 0.5, 0.5: 0.5}), ".npz", "reward distribution"),
        (bandit(0.5, {0.5: 1}), ".drn", "reward distribution"),
        (bandit(0.5, names=Names(actions=(("two words",),))), ".drn", "names"),
        (bandit(0.5, 0.25, names=Names(actions=(("2", "1"),))), ".csv", "their order"),
    ],
)
def test_a_loss_is_named_and_needs_the_flag(model, suffix, loss, tmp_path):
    path = tmp_path / f"m{suffix}"
    path.write_text("precious")
    with pytest.raises(LossyConversion, match=f"{loss}.*--lossy"):
        save(path, *model)
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]
    (reported,) = save(path, *model, lossy=True)
    assert loss in reported and path.read_bytes() != b"precious"


@pytest.mark.parametrize(("mean", "step"), [(0.5, "; say --rewards bernoulli"), (5, "; scale the rewards")])
def test_a_files_own_reason_gets_the_next_step_but_is_saved_as_it_was(mean, step):
    mdp, _ = from_document({"transitions": [[[1]]], "rewards": [[{"mean": mean, "reason": "Gaussian"}]]})
    assert f"Gaussian{step}" in srl.bounds(mdp).reasons["K_un"]
    round_trip(mdp, ".json")


@pytest.mark.parametrize("suffix", [".json", ".csv", ".drn"])
@pytest.mark.parametrize("decimal", ["0.3333333", "0.333333333", "0.33333334", "0.30000000000000004", str(2**-54)])
def test_an_exact_decimal_that_looks_rounded_comes_back(decimal, suffix):
    round_trip(srl.MDP([[[F(decimal), 1 - F(decimal)]]] * 2, [[F(decimal)]] * 2), suffix)


def test_a_table_spells_other_long_numbers_as_decimals(tmp_path):
    save(tmp_path / "m.csv", srl.MDP([[[1]]], [[0.8444218515250481]]))
    assert ",0.8444218515250481," in (tmp_path / "m.csv").read_text()
