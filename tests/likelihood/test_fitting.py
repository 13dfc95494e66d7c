"""Maximum-likelihood fits: published values, SciPy, awkward tables and invariances."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import socialddm
from socialddm import InputError, log_likelihood

SOCIAL = "td+choice_feedback+reward_feedback"
TRUTH = {"learning_rate": 0.9, "inverse_temperature": 3.4, "choice_bias": 0.05, "reward_bias": 1.0}
START = {"initial_value": 0.5}
TD = {"learning_rate": 0.3, "inverse_temperature": 4.0} | START


def simulated(**keys):
    return socialddm.run({"groups": 4, "agents": [{"model": SOCIAL} | TRUTH | START]} | keys).trials


def fit(trials, model=SOCIAL, pooling="complete", **options):
    return socialddm.fit(trials, model, pooling=pooling, **options).estimates


@pytest.fixture(scope="module")
def real(data_file):
    return socialddm.read_trials(data_file("toyokawa2022.csv"))


@pytest.mark.parametrize(
    ("model", "others", "expected"),
    [
        ("td", {}, -4907.893553),
        ("td+choice_feedback", {"choice_bias": 30}, -4720.574158),
        (SOCIAL, {"choice_bias": 30, "reward_bias": 80}, -4750.087087),
        ("td+stickiness", {"stickiness": 25}, -4724.738389),
        ("td+conformity", {"copying": 0.2, "conformity": 2}, -4715.276324),
    ],
)
def test_likelihoods_of_the_real_file(real, model, others, expected):
    values = {"learning_rate": 0.2, "inverse_temperature": 0.01, "initial_value": 0} | others
    assert log_likelihood(real, model, **values) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "printed", "height"),
    [
        ("td", "0.0293 0.02436", -4477.555),
        ("td+choice_feedback", "0.0383 0.02075 22.55", -4336.755),
        ("td+stickiness", "0.0273 0.02069 22.91", -4339.390),
        ("td+choice_feedback+stickiness", "0.0372 0.01768 23.37 23.37", -4235.872),
        ("td+conformity", "0.0388 0.02713 0.200 3.84", -4333.255),
        ("td+arm_bias", "0.0468 0.01842 30.46", -4262.932),
        ("td+arm_bias+choice_feedback", "0.0477 0.01831 24.36 11.65", -4243.555),
    ],
)
def test_maxima_of_the_real_file(real, model, printed, height):
    row = fit(real, model, fixed={"initial_value": 0}).iloc[0]
    assert (row.log_likelihood, row.n) == (pytest.approx(height, abs=5e-4), 8218)
    names = [name.removesuffix("_se") for name in row.index if name.endswith("_se")]
    for name, text in zip(names, printed.split(), strict=True):
        assert row[name] == pytest.approx(float(text), abs=10.0 ** -len(text.split(".")[1]))


def test_estimates_errors_and_scores_agree_with_scipy():
    trials = simulated(groups=3, agents=[{"model": SOCIAL} | TRUTH | TD])
    row, names = fit(trials, fixed=START).iloc[0], list(TRUTH)
    found = row[names].to_numpy(float)

    def loss(x):
        return -log_likelihood(trials, SOCIAL, **START, **dict(zip(names, x, strict=True)))

    bounds = [(0, 1), (0, 50), (-2, 2), (0, 3)]
    theirs = optimize.minimize(loss, found * 0.95, bounds=bounds)
    assert row.log_likelihood >= -theirs.fun - 1e-6
    steps = np.diag(1e-3 * np.abs(found))
    bends = [
        [
            (loss(found + a + b) - loss(found + a - b) - loss(found - a + b) + loss(found - a - b))
            / (4 * a.sum() * b.sum())
            for b in steps
        ]
        for a in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(bends)))
    np.testing.assert_allclose(
        row[[f"{name}_se" for name in names]].to_numpy(float), errors, rtol=0.01
    )
    assert row.aic == pytest.approx(8 - 2 * row.log_likelihood)
    assert row.bic == pytest.approx(4 * np.log(2250) - 2 * row.log_likelihood)
    assert row.mean_likelihood == pytest.approx(np.exp(row.log_likelihood / 2250))


@pytest.mark.parametrize("seed", range(3))
def test_labels_order_and_scale_do_not_change_a_fit(seed):
    trials = simulated(seed=seed, groups=2)
    expected = fit(trials, pooling="none").log_likelihood
    changes = {
        "cents": trials.assign(reward=trials.reward * 100),
        "tiny": trials.assign(reward=trials.reward * 1e-6),
        "labels": trials.assign(
            choice=trials.choice.map({"A": "zebra", "B": "aardvark"}).astype(str)
        ),
        "shuffled": trials.sample(frac=1, random_state=seed),
        "from zero": trials.assign(trial=trials.trial - 1),
    }
    for name, changed in changes.items():
        found = fit(changed, pooling="none").log_likelihood
        np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=name)


def test_workers_do_not_change_a_fit():
    trials = simulated(groups=60)
    pd.testing.assert_frame_equal(*(fit(trials, "td", "none", workers=n) for n in (1, 2)))


def test_a_vanishing_probability_keeps_its_logarithm():
    trials = pd.DataFrame({"choice": ["A", "B"], "reward": [1000.0, 0.0]})
    found = log_likelihood(trials, "td", learning_rate=1, inverse_temperature=3, initial_value=0)
    assert found == pytest.approx(np.log(0.5) - 3000)


def test_parameters_broadcast():
    trials, rates = simulated(), np.linspace(0, 1, 41)
    each = [log_likelihood(trials, "td", **TD | {"learning_rate": rate}) for rate in rates[::10]]
    np.testing.assert_allclose(
        log_likelihood(trials, "td", **TD | {"learning_rate": rates})[::10], each
    )


def test_blocks_start_afresh_and_filters_only_pick_what_is_scored():
    first, second = simulated(seed=1), simulated(seed=2).assign(block=2)
    both, values = pd.concat([first, second], ignore_index=True), TRUTH | START
    whole = log_likelihood(both, SOCIAL, **values)
    assert whole == pytest.approx(sum(log_likelihood(x, SOCIAL, **values) for x in (first, second)))
    for where in ("trial > 70", "participant == 3"):
        parts = (log_likelihood(both, SOCIAL, where=w, **values) for w in (where, f"not ({where})"))
        assert sum(parts) == pytest.approx(whole)
    halves = fit(both.assign(late=both.trial > 75), by=["block", "late"], fixed=values)
    assert halves.log_likelihood.sum() == pytest.approx(whole)
    assert list(halves.n) == [1500] * 4


def test_feedback_and_the_network_decide_what_was_seen():
    values = TRUTH | START
    trials = simulated(feedback="none")
    alone = log_likelihood(trials, "td", learning_rate=0.9, inverse_temperature=3.4, **START)
    assert log_likelihood(trials, SOCIAL, **values) == pytest.approx(alone)
    assert log_likelihood(trials.drop(columns="feedback"), SOCIAL, **values) < alone

    ring = simulated(network={"kind": "ring", "size": 6})
    bare, expected = ring.drop(columns="neighbours"), log_likelihood(ring, SOCIAL, **values)
    assert log_likelihood(bare, SOCIAL, **values) < expected
    given = socialddm.read_trials(bare, network=nx.cycle_graph(6))
    assert log_likelihood(given, SOCIAL, **values) == pytest.approx(expected)


def test_a_results_folder_is_fitted_with_its_network(tmp_path):
    result = socialddm.run("perils_of_feedback", groups=3, network="star")
    result.save(tmp_path / "out")
    found = log_likelihood(tmp_path / "out", SOCIAL, **TRUTH, **START)
    assert found == log_likelihood(result.trials, SOCIAL, **TRUTH, **START)
    assert found > log_likelihood(
        result.trials.drop(columns="neighbours"), SOCIAL, **TRUTH, **START
    )


def test_learning_follows_someone_who_changes_group():
    rows = [
        (1, "x", 1, "A"),
        (2, "x", 1, "B"),
        (3, "y", 1, "A"),
        (1, "y", 2, "B"),
        (3, "y", 2, "A"),
    ]
    trials = pd.DataFrame(rows, columns=["participant", "group", "trial", "choice"]).assign(
        reward=1.0
    )
    values = {"learning_rate": 0.5, "inverse_temperature": 1, "choice_bias": 2, "initial_value": 0}
    found = log_likelihood(
        trials, "td+choice_feedback", where="participant == 1 and trial == 2", **values
    )
    assert found == pytest.approx(
        -np.log1p(np.exp(0.5 - 2))
    )  # A is worth 0.5; 2 was seen to take B


def test_stated_displays_take_precedence():
    trials = pd.DataFrame({"choice": ["A", "B"], "reward": 0.0, "seen_A": [1, 2], "seen_B": [3, 2]})
    values = {"learning_rate": 0, "inverse_temperature": 1, "choice_bias": 2, "initial_value": 0}
    expected = -np.log1p(np.exp(2)) + np.log(0.5)
    assert log_likelihood(trials, "td+choice_feedback", **values) == pytest.approx(expected)
    each = trials[["choice", "reward"]].assign(seen_choice_1=["B", "A"], seen_choice_2=["B", "B"])
    assert log_likelihood(each, "td+choice_feedback", **values) == pytest.approx(expected)


def test_offers_and_forgone_rewards(data_file):
    raw = pd.read_csv(data_file("fontanesi2019.csv"))
    expected = 0.0
    for _, block in raw.groupby(["participant", "block_label"]):
        w = dict.fromkeys(range(1, 5), 27.5)
        for row in block.itertuples():
            lead = (w[row.cor_option] - w[row.inc_option]) * (1 if row.accuracy else -1)
            expected -= np.log1p(np.exp(-0.3 * lead))
            w[row.cor_option] += 0.1 * (row.f_cor - w[row.cor_option])
            w[row.inc_option] += 0.1 * (row.f_inc - w[row.inc_option])
    roles = {"offered": ["cor_option", "inc_option"], "outcomes": ["f_cor", "f_inc"]}
    trials = socialddm.read_trials(
        data_file("fontanesi2019.csv"), roles | {"chose_first": "accuracy"}
    )
    found = log_likelihood(
        trials, "td", learning_rate=0.1, inverse_temperature=0.3, initial_value=27.5
    )
    assert found == pytest.approx(expected)


def test_what_the_data_cannot_inform_is_missing_with_the_reason():
    trials = simulated(groups=1)
    trials = trials.assign(group=(trials.participant == 4).astype(int))
    estimates = fit(trials, "td+choice_feedback", "none", fixed=START).set_index("participant")
    assert estimates.choice_bias.isna().tolist() == [False] * 4 + [True]
    assert "no one else's choice was seen" in estimates.note[4]
    assert estimates.k.tolist() == [3] * 4 + [2]


def test_someone_who_never_picks_an_arm_is_flagged_at_a_bound():
    trials = simulated(groups=1)
    trials.loc[trials.participant == 0, "choice"] = "A"
    fixed = {"learning_rate": 0.5, "inverse_temperature": 2} | START
    estimates = fit(trials, "td+arm_bias", "none", fixed=fixed)
    assert estimates.at_bound.tolist() == ["arm_bias_B", "", "", "", ""]
    assert estimates.arm_bias_B[0] < 0 and np.isnan(estimates.arm_bias_B_se[0])


def test_parameters_that_vary_with_columns():
    herding = {"model": "td+choice_feedback", "choice_bias": [0.0] * 5 + [0.2] * 5} | TD
    trials = socialddm.run({"agents": [herding], "groups": 60}).trials
    trials["year"] = 2020 + trials.group % 2
    levels = fit(trials, "td+choice_feedback+choice_bias:year").iloc[0]
    line = fit(trials, "td+choice_feedback+choice_bias~year").iloc[0]
    assert line.log_likelihood == pytest.approx(levels.log_likelihood, abs=1e-5)
    assert line.choice_bias_per_year == pytest.approx(0.2, abs=3.5 * line.choice_bias_per_year_se)
    at_2021 = line.choice_bias + 2021 * line.choice_bias_per_year
    assert at_2021 == pytest.approx(levels["choice_bias[2021]"], abs=1e-4)


def test_people_left_out_are_still_seen():
    trials, values = simulated(groups=1), TRUTH | START
    trials = trials.query("participant > 0 or trial < 30")
    kept = fit(trials, pooling="none", fixed=values, min_trials=36)
    everyone = fit(trials, pooling="none", fixed=values)
    assert kept.log_likelihood.tolist() == everyone.log_likelihood.tolist()[1:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {"learning_rte": 0.1}}, "Did you mean 'learning_rate'"),
        ({"fixed": {"learning_rate": 2}}, "between 0 and 1"),
        ({"by": "colour"}, "Unknown column 'colour'"),
        ({"pooling": "some"}, "Unknown pooling"),
        ({"where": "trial > 1000"}, "No choices are left"),
        ({"where": "trial >"}, "cannot be worked out"),
        ({"bounds": {"learning_rate": (0.5, 0.1)}}, "low then high"),
        ({"model": "td+learning_rate~game"}, "needs numbers"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        fit(simulated(groups=1), **{"model": "td"} | options)


def test_a_sweep_over_networks_is_scored_as_its_conditions_are():
    kinds, values = ["complete", "ring"], TRUTH | START
    apart = sum(log_likelihood(simulated(network=kind), SOCIAL, **values) for kind in kinds)
    together = log_likelihood(simulated(sweep={"network.kind": kinds}), SOCIAL, **values)
    assert together == pytest.approx(apart)


def test_an_estimate_just_at_its_bound_keeps_a_standard_error():
    trials = simulated(agents=[{"model": "td"} | TD])
    free = fit(trials, "td", fixed=START).iloc[0]
    bounds = {"learning_rate": (0, 0.99 * free.learning_rate)}
    cut_short = fit(trials, "td", fixed=START, bounds=bounds).iloc[0]
    assert cut_short.at_bound == "learning_rate"
    assert cut_short.learning_rate_se == pytest.approx(free.learning_rate_se, rel=0.1)
