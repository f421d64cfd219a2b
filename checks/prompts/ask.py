"""Ask one question with questionary, and print the answer. usage: ask.py KIND"""

import sys

import questionary

REGIONS = ["us-east", "eu-west", "ap-south"]

answer = {
    "select": questionary.select("Which region?", REGIONS),
    "numbered": questionary.rawselect("Which region?", REGIONS),
    "multi": questionary.checkbox("Which region?", REGIONS),
    "confirm": questionary.confirm("Deploy now?"),
    "text": questionary.text("Project name"),
}[sys.argv[1]].ask()
print("GOT", ",".join(answer) if isinstance(answer, list) else str(answer).lower())
