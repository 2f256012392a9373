"""The page that starts an endpoint's evaluation, and shows its progress and its scores."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from planning.console.evaluating import running, start, stop
from planning.evaluation.cases import Task
from planning.evaluation.scores import Report
from tenants.models import Endpoint, Evaluation
from tenants.sites.forms import SiteForm, posted
from tenants.sites.operator import operator_site
from tenants.sites.visits import OPERATORS, visit_of

TITLES: dict[Task, str] = {
    "route": "Routing a message",
    "judge": "Offering a plan",
    "remit": "Keeping to the remit",
    "storyline": "Choosing a storyline",
    "verdict": "Reading a verdict",
    "evidence": "Finding evidence",
    "plan": "Drafting a plan",
}


class EvaluationForm(SiteForm):
    sample = forms.TypedChoiceField(
        label="Cases",
        choices=[("", "All"), (5, "Five of each task")],
        coerce=int,
        empty_value=None,
        required=False,
    )


@operator_site.page("endpoints/<int:id>/evaluation/", "evaluation", get=OPERATORS, post=OPERATORS)
def evaluation(request: HttpRequest, id: int) -> HttpResponse:
    endpoint, form = get_object_or_404(Endpoint, id=id), EvaluationForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            start(id, sample=form.cleaned_data["sample"], actor=visit_of(request).actor)
            return redirect(request.path)
    return operator_site.show(
        request, "console/evaluation.html", endpoint.name, form=form, **_state(endpoint)
    )


@operator_site.page("endpoints/<int:id>/evaluation/progress/", "evaluation_progress", get=OPERATORS)
def progress(request: HttpRequest, id: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, id=id)
    if (latest := running().filter(endpoint=endpoint).first()) is None:
        return HttpResponse()
    return render(request, "console/evaluation_progress.html", {"endpoint": endpoint, "latest": latest})


@operator_site.page("endpoints/<int:id>/evaluation/stop/", "evaluation_stop", post=OPERATORS)
def stop_evaluation(request: HttpRequest, id: int) -> HttpResponse:
    stop(get_object_or_404(Endpoint, id=id), actor=visit_of(request).actor)
    return redirect("operator:evaluation", id)


def _state(endpoint: Endpoint) -> dict[str, Any]:
    # In this order, since a run that ends between the two must not read as interrupted.
    alive = running().filter(endpoint=endpoint).exists()
    latest = Evaluation.objects.filter(endpoint=endpoint).first()
    reports = [Report.model_validate(each) for each in latest.results] if latest else []
    return {
        "endpoint": endpoint,
        "latest": latest,
        "running": alive,
        "reports": [(TITLES[each.task], each, _mistakes(each)) for each in reports],
    }


def _mistakes(report: Report) -> list[tuple[str, str, str]]:
    return [(each.text, _in_words(each.expected), _in_words(each.predicted)) for each in report.mistakes]


def _in_words(value: object) -> str:
    match value:
        case None:
            return "no usable answer"
        case bool():
            return "yes" if value else "no"
        case dict():
            return (
                "\n".join(f"{name}: {_in_words(each)}" for name, each in value.items() if each) or "nothing"
            )
        case list():
            return ", ".join(" → ".join(each) if isinstance(each, list) else str(each) for each in value)
        case _:
            return str(value)
