import pytest

from tests.support.projects import Project, analyst, at_stage


@pytest.fixture
def project(api, model):
    model.script = analyst()
    project = Project.of(api)
    yield project
    project.call("POST", "/restart")


@pytest.fixture
def in_review(project):
    chat = project.chat(user="First")
    chat.say("Add it up", plan=True)
    at_stage(chat, "review")
    return chat
