import csv

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from socialddm import InputError, read_trials
from socialddm.core import grids
from socialddm.core.files import read_table


def plain(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


DIALECTS = {
    "semicolons and decimal commas": lambda t: plain(t, sep=";", decimal=","),
    "tabs and decimal commas": lambda t: plain(t, sep="\t", decimal=","),
    "quoted decimal commas": lambda t: plain(t, decimal=","),
    "bars": lambda t: plain(t, sep="|"),
    "aligned with spaces": lambda t: t.to_string(index=False),
    "R's write.table": lambda t: t.set_axis(t.index + 1).to_csv(sep=" ", index_label=False),
    "all quoted": lambda t: plain(t, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda t: plain(t).encode("utf-8-sig"),
    "UTF-16": lambda t: plain(t, sep="\t").encode("utf-16"),
    "Windows": lambda t: plain(t).replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda t: plain(t).replace("\n", "\r"),
    "stray spaces": lambda t: plain(t).replace(",", " , "),
    "empty rows": lambda t: "\n" + plain(t).replace("\n", "\n\n,,,,,\n", 5),
    "title": lambda t: "Reward, choice and group study\nSubject:,all\n\n" + plain(t),
    "padded title": lambda t: "Choice;;;;;\n;;;;;\n" + plain(t, sep=";"),
    "Excel's hint": lambda t: "sep=;\n" + plain(t, sep=";"),
    "trailing separators": lambda t: plain(t).replace("\n", ",\n"),
    "joined files": lambda t: plain(t[:60]) + plain(t[60:]),
    "units and totals": lambda t: plain(t).replace("\n", "\n,,,,points,(ms)\n", 1) + "Total,,,,9,9",
    "capitals": lambda t: plain(t.rename(columns=str.upper)),
    "thousands": lambda t: plain(t.assign(RT=t.RT.map("{:,}".format))),
    "thousands points": lambda t: plain(t.assign(RT=[f"{n:_}".replace("_", ".") for n in t.RT])),
    "seconds": lambda t: plain(t.assign(RT=t.RT / 1000), sep=";", decimal=","),
    "typeset minus": lambda t: plain(t).replace("-", "−"),
}
ROLES = ["group", "participant", "trial", "choice", "reward", "rt"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_changes_nothing(lab, saved, dialect):
    lab["subject"] = lab.subject.map(
        dict(enumerate(["-", "Zoë", "José", "Søren", "Ann", "Müller", "Éa"]))
    )
    trials = read_trials(saved(DIALECTS[dialect](lab)))
    assert_frame_equal(trials[ROLES], read_trials(lab)[ROLES])
    assert trials.reward.tolist() == lab.payoff.tolist()
    assert trials.participant.tolist() == lab.subject.tolist()


@pytest.mark.parametrize("name", ["é", "Zoë", "µ", "Ñu", "Ł", "£5", "Юля", "王", "a–b", "ß", "Åsa"])
@pytest.mark.parametrize("rows", [1, 3000])
def test_one_accent_in_utf8_is_not_taken_for_another_encoding(saved, name, rows):
    path = saved("who,choice\n" + "x,1\n" * rows + f"{name},2\n")
    assert read_table(path).who.iloc[-1] == name


def test_workbooks_and_parquet(lab, tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"About": ["A study"]}).to_excel(book, sheet_name="Notes", index=False)
        lab.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    lab.to_parquet(tmp_path / "data.parquet")
    for name in ("data.xlsx", "data.parquet"):
        assert_frame_equal(read_trials(tmp_path / name)[ROLES], read_trials(lab)[ROLES])
    assert read_table(tmp_path / "data.xlsx", ["subject"]).index[0] == 4


def test_two_sheets_of_trials_are_refused(lab, tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        lab.to_excel(book, sheet_name="Raw")
        lab.to_excel(book, sheet_name="Clean")
    with pytest.raises(InputError, match="sheets Raw and Clean"):
        read_trials(tmp_path / "data.xlsx")


def test_rows_are_numbered_as_in_an_editor(saved):
    table = read_table(saved('Title\n\nchoice,remark,n\n1,"two\nlines",007\n\n2,,8\n'))
    assert table.index.tolist() == [4, 7]
    assert table.choice.tolist() == [1, 2]
    assert table.n.tolist() == ["007", "8"]


def test_one_column(saved):
    assert read_trials(saved("choice\ngo left\ngo right\n")).choice.tolist() == [
        "go left",
        "go right",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("choice,rt\n", "no rows under its header"),
        (b"PK\x03\x04\x00\x00\xff\x81", "not a table"),
        ("choice,rt\n1,0.5\n2,0,6\n1,0.7\n", "row 3: there are more cells"),
        ("trial,choice,rt\n1,1,0,5\n2,2,0,6\n", "row 2: there are more cells"),
        ("choice,rt\n" + "1,0.5\n" * 300 + "2,0,6,7,8\n", "row 302: there are more cells"),
        ('choice,rt\n1,0.5\n"2,0.6\n1,0.7\n', "row 3: a quotation mark"),
        ('choice,reward\n1,"1,250"\n2,3\n', "row 2: '1,250' in the column 'reward'"),
        ("choice,reward\n1,2\n2,０\n", "row 3: '０' in the column 'reward'"),
        ("choice,choice\n1,2\n2,2\n", "could each be the choice"),
    ],
)
def test_a_broken_file_is_explained(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_trials(saved(content))


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_trials(saved("choice\n1\n", name))


@pytest.mark.parametrize("name", ["gone.csv", "gone.xlsx", "gone.parquet"])
def test_an_absent_file(tmp_path, name):
    with pytest.raises(InputError, match="There is no file"):
        read_trials(tmp_path / name)


def test_limits(lab, saved, monkeypatch):
    path = saved(lab)
    monkeypatch.setattr(grids, "MOST_ROWS", 100)
    for source in (lab, path):
        with pytest.raises(InputError, match="rows, and the limit is 100"):
            read_trials(source)
    with path.open("wb") as file:
        file.truncate(grids.MOST_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit for such a file is 1,000 MB"):
        read_trials(path)


def test_a_folder_with_a_file_for_each_participant(lab, saved):
    for subject, rows in lab.groupby("subject"):
        rows = rows.drop(columns="subject")
        if subject == 2:
            rows = rows.assign(RT=rows.RT / 1000).rename(columns=str.upper)
        folder = saved(rows, f"study/{subject}.csv").parent
    saved("About this study", "study/README.txt")
    assert_frame_equal(read_trials(folder)[ROLES], read_trials(lab)[ROLES])
    saved("room,round,response,payoff,RT\n1,1,left,x,400\n", "study/7.csv")
    with pytest.raises(InputError, match=r"7\.csv, row 2: 'x'"):
        read_trials(folder)
    saved("room,round,payoff,RT\n1,1,2,400\n", "study/7.csv")
    with pytest.raises(InputError, match=r"7\.csv lacks 'response'"):
        read_trials(folder)


def test_a_results_folder_in_parts(lab, saved):
    trials = read_trials(lab)
    folder = saved("{}", "out/manifest.json").parent
    with pytest.raises(InputError, match="no trials"):
        read_trials(folder)
    (folder / "trials.parquet").mkdir()
    for group, rows in trials.groupby("group"):
        rows.to_parquet(folder / "trials.parquet" / f"part-{group}.parquet", index=False)
    assert_frame_equal(read_trials(folder), trials)
