"""Answering an exported quiz by what its XML says, and by nothing of the exporter's."""

import operator
import re
import zipfile
from dataclasses import dataclass
from decimal import Decimal
from xml.etree import ElementTree

from bs4 import BeautifulSoup

BOX = re.compile(r"\{(\d*):([A-Z_]+):=([^:}]*):?([^}]*)\}")


@dataclass
class Marked:
    points: float
    feedback: str


def shown(html):
    return BeautifulSoup(html, "html.parser").get_text()


def read_qti(path):
    """The questions and the settings of each quiz that the manifest lists."""
    with zipfile.ZipFile(path) as archive:

        def parsed(name):
            root = ElementTree.fromstring(archive.read(name))
            for element in root.iter():
                element.tag = element.tag.partition("}")[2]
            return root

        def file_of(resource):
            return parsed(resource.find("file").get("href"))

        resources = {r.get("identifier"): r for r in parsed("imsmanifest.xml").iter("resource")}
        return [
            (file_of(one), file_of(resources[one.find("dependency").get("identifierref")]))
            for one in resources.values()
            if one.get("type") == "imsqti_xmlv1p2"
        ]


def qti_field(item, label):
    return item.findtext(f".//qtimetadatafield[fieldlabel='{label}']/fieldentry")


def qti_text(item):
    return shown(item.findtext("presentation/material/mattext"))


def mark_qti(item, answer):
    """`answer` lists the options' numbers, or what is typed into each box."""
    given = {box.get("ident"): [str(answer[0])] for box in item.iter("response_str")}
    for place, response in enumerate(item.iter("response_lid")):
        labels = list(response.iter("response_label"))
        if response.get("rcardinality"):
            chosen = [labels[number - 1] for number in answer]
        else:  # Canvas takes each label of a blank for a spelling of the first.
            chosen = labels[: str(answer[place]) in [one.findtext(".//mattext") for one in labels]]
        given[response.get("ident")] = [label.get("ident") for label in chosen]

    def holds(test):
        if combine := {"and": all, "or": any, "not": lambda found: not any(found)}.get(test.tag):
            return combine(map(holds, test))
        if test.tag == "other":
            return True
        compare = {"varequal": operator.eq, "vargte": operator.ge, "varlte": operator.le}[test.tag]
        return any(
            compare(Decimal(one), Decimal(test.text)) for one in given[test.get("respident")]
        )

    percent, feedback = 0.0, ""
    for rule in item.iter("respcondition"):
        if all(map(holds, rule.find("conditionvar"))):
            percent += float(rule.findtext("setvar", "0"))
            for link in rule.iter("displayfeedback"):
                found = item.find(f"itemfeedback[@ident='{link.get('linkrefid')}']")
                feedback += shown(found.findtext(".//mattext"))
            if rule.get("continue") == "No":
                break
    return Marked(round(percent / 100 * float(qti_field(item, "points_possible")), 4), feedback)


def read_moodle(path):
    """The questions, by the category that each goes into."""
    categories = {}
    for question in ElementTree.parse(path).getroot():
        if question.get("type") == "category":
            listed = categories.setdefault(question.findtext("category/text"), [])
        else:
            listed.append(question)
    return categories


def mark_moodle(question, answer):
    def is_near(typed, value, tolerance):
        return abs(Decimal(str(typed)) - Decimal(value)) <= Decimal(tolerance)

    answers, share = question.findall("answer"), 0
    if question.get("type") == "multichoice":
        answers = [answers[number - 1] for number in answer]
    elif question.get("type") == "numerical":
        fields = ("text", "tolerance")
        answers = [one for one in answers if is_near(answer[0], *map(one.findtext, fields))][:1]
    else:
        boxes = zip(answer, BOX.findall(question.findtext("questiontext/text")), strict=True)
        share = sum(is_near(typed, *box[2:]) for typed, box in boxes) / len(answer)
    share += max(0, sum(float(one.get("fraction")) for one in answers) / 100)
    feedback = [one.findtext("feedback/text") for one in answers]
    feedback.append(question.findtext("generalfeedback/text", ""))
    points = round(share * float(question.findtext("defaultgrade")), 4)
    return Marked(points, shown("".join(feedback)))
