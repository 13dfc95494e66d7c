"""Every page, driven in Chromium."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from socialddm.app.game import MODEL, YOURS, StudentGame
from socialddm.bandit import GroupBandit
from socialddm.cli import main
from socialddm.plots.style import BLUE, GREEN, ORANGE, RED

pytestmark = pytest.mark.slow


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def click(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def pick(tab, menu, entry):
    tab.locator(".v-select", has_text=menu).click()
    tab.get_by_role("option", name=entry, exact=True).click()


def slide(tab, label, share):
    slider = tab.locator(".v-input__slider", has_text=label)
    track, before = slider.locator(".v-slider"), slider.locator("label").inner_text()
    track.click(position={"x": 0.5 + share * (track.bounding_box()["width"] - 1), "y": 12})
    expect(slider.locator("label")).not_to_have_text(before)


def says(tab, words):
    expect(tab.locator(".status").last).to_contain_text(words)


def picture(tab, about, *colours):
    """The picture with this description, once it shows, which must have these colours."""
    image = tab.get_by_alt_text(about)
    expect(image).to_be_in_viewport(ratio=0.99)
    expect(image).to_have_js_property("naturalWidth", 1300)
    data = b64decode(image.get_attribute("src").partition(",")[2])
    pixels = np.asarray(Image.open(BytesIO(data))) / 255
    for colour in colours:
        assert (np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.02).sum() > 50
    return data


def start_game(tab, number, sight):
    pick(tab, "Of the others", sight)
    pick(tab, "Trials", "30")
    tab.get_by_label("Game number").fill("seven")
    expect(tab.get_by_role("button", name="Start")).to_be_disabled()
    tab.get_by_label("Game number").fill(str(number))
    click(tab, "Start")
    says(tab, "Trial 1 of 30")


def test_the_bandit_page_shows_the_model_that_its_controls_describe(open_tab):
    def ending(feedback):
        model = GroupBandit(
            seed=1, feedback=feedback, model=MODEL, initial_value=0.5, learning_rate=0.9,
            inverse_temperature=3.4, choice_bias=0.05, reward_bias=1,
        )  # fmt: skip
        model.run_model()
        return f"Trial 150 of 150, mean reward so far {model.trials.reward.mean():.3f}"

    assert ending("both") != ending("none")
    tab = open_tab("")
    before = picture(tab, "Trial 0 of", BLUE, ORANGE)
    click(tab, "Step")
    assert picture(tab, "Trial 1 of") != before
    slide(tab, "Steps at a time", 1)
    click(tab, "▶")
    says(tab, ending("both"))

    pick(tab, "Feedback", "none")
    says(tab, "Trial 0 of")
    click(tab, "▶")
    says(tab, ending("none"))
    click(tab, "Reset")
    assert picture(tab, "Trial 0 of") == before


def test_a_control_can_change_during_play(open_tab):
    tab = open_tab("")
    click(tab, "▶")
    says(tab, "mean reward")
    pick(tab, "Network", "star")
    slide(tab, "Agents", 1)
    click(tab, "❚❚")
    expect(tab.get_by_role("button", name="Step")).to_be_enabled()
    expect(tab.get_by_text("error in")).to_have_count(0)


def test_no_click_is_lost_while_a_picture_is_drawn(open_tab):
    tab = open_tab("")
    for attempt in range(8):
        pick(tab, "Network", ("star", "ring")[attempt % 2])
        tab.wait_for_timeout(20 * attempt)
        click(tab, "▶")
        says(tab, re.compile(r"Trial ([3-9]|\d\d)"))
        click(tab, "Reset")
        says(tab, "Trial 0 of")


def test_each_foraging_world_draws_and_follows_its_controls(open_tab):
    tab = open_tab("foraging")
    for world, steps, control in (
        ("Following a scent", 400, "Width of a plume"),
        ("Searching in a group", 200, "Foragers"),
        ("Random search", 500, "Typical step"),
    ):
        pick(tab, "World", world)
        says(tab, f"Step 0 of {steps}")
        click(tab, "Step")
        before = picture(tab, f"Step 5 of {steps}", BLUE, GREEN)
        slide(tab, control, 1)
        says(tab, "Step 0 of")
        click(tab, "Step")
        assert picture(tab, f"Step 5 of {steps}") != before


def test_the_diffusion_follows_its_sliders(open_tab):
    def upper(v, a):
        return f"{1 / (1 + np.exp(-v * a)):.1%} of choices are upper"

    tab = open_tab("diffusion")
    before = picture(tab, upper(1, 1.5), BLUE, RED)
    slide(tab, "Drift, v", 0)
    assert picture(tab, upper(-4, 1.5), RED) != before
    click(tab, "Reset")
    assert picture(tab, upper(1, 1.5)) == before


def test_a_whole_game_is_played_and_its_download_is_fitted(open_tab, tmp_path):
    tab, twin = open_tab("play"), StudentGame(7, "both", 30)
    start_game(tab, 7, "their choices and their rewards")
    arm = "A"
    for trial in range(30):
        says(tab, f"Trial {trial + 1} of 30")
        if trial % 2:
            tab.keyboard.press(arm.lower())
        else:
            click(tab, arm)
        twin.play(arm)
        if trial % 4 == 3 or twin.own[-1].reward < 0.4:
            arm = "B" if arm == "A" else "A"
    picture(tab, "complex rising optimum, mirrored", BLUE, ORANGE)
    shown = re.search(r"Learning rate: ([\d.]+)", tab.locator(".estimates").inner_text())[1]
    with tab.expect_download() as download:
        click(tab, "Download the trials")
    file = tmp_path / download.value.suggested_filename
    download.value.save_as(file)
    assert pd.read_csv(file).choice.tolist() == twin.trials.choice.tolist()

    options = ["--model", MODEL, "--where", YOURS, "--out", str(tmp_path / "fit")]
    with pytest.raises(SystemExit) as stopped:
        main(["fit", str(file), *options])
    assert stopped.value.code == 0
    estimates = pd.read_csv(tmp_path / "fit" / "estimates.csv")
    assert (estimates.participant.item(), estimates.n.item()) == ("you", 30)
    assert estimates.learning_rate.item() == pytest.approx(float(shown), abs=0.002)
    click(tab, "New game")
    expect(tab.get_by_label("Game number")).to_be_visible()


@pytest.mark.parametrize(
    ("sight", "feedback"),
    [("nothing", "none"), ("their choices only", "choice"), ("their rewards only", "reward")],
)
def test_what_is_hidden_never_reaches_the_browser(open_tab, sight, feedback):
    tab, twin, frames = open_tab("play"), StudentGame(2, feedback, 30), []
    tab.on("websocket", lambda socket: socket.on("framereceived", lambda data: frames.append(data)))
    tab.reload()
    start_game(tab, 2, sight)
    for _ in range(8):
        click(tab, "A")
        twin.play("A")
    says(tab, "Trial 9 of 30")
    table = twin.trials
    last = table.query("trial == 8")[1:]
    choices = list(last.choice) if feedback == "choice" else ["?"] * 4
    rewards = [f"{r:.2f}" if feedback == "reward" else "?" for r in last.reward]
    expect(tab.locator(".card:not(:first-child) .choice")).to_have_text(choices)
    expect(tab.locator(".card:not(:first-child) .reward")).to_have_text(rewards)

    sent = "".join(map(str, frames))
    assert "Trial 9 of 30" in sent
    assert not re.search("gaussians|rising|mirrored|image/png|allocation", sent, re.IGNORECASE)
    theirs = {f'"{r:.2f}"' for r in table.reward} - {f'"{seen.reward:.2f}"' for seen in twin.own}
    assert theirs
    assert {reward in sent for reward in theirs} == {feedback == "reward"}


def test_two_tabs_share_nothing_and_a_game_outlasts_a_look_at_another_page(open_tab):
    first = open_tab("play")
    start_game(first, 3, "nothing")
    click(first, "B")
    first.get_by_text("Group bandit").click()
    pick(first, "Game", "matching shoulders")
    slide(first, "Steps at a time", 1)
    click(first, "Step")
    says(first, "Trial 25 of")

    second = open_tab("")
    expect(second.locator(".v-select", has_text="Game")).to_contain_text("converging gaussians")
    click(second, "Step")
    says(second, "Trial 1 of 150")
    second.get_by_text("Play", exact=True).click()
    expect(second.get_by_label("Game number")).to_be_visible()

    says(first, "Trial 25 of")
    first.get_by_text("Play", exact=True).click()
    says(first, "Trial 2 of 30")
