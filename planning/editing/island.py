"""The page around an editor, which the frontend draws."""

from collections.abc import Sequence

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from planning.editing.shapes import AgentPage, StorylinePage
from tenants.problems import Unavailable
from tenants.sites.admin import admin_site


def show_editor(
    request: HttpRequest, title: str, page: AgentPage | StorylinePage, crumbs: Sequence[tuple[str, str]] = ()
) -> HttpResponse:
    try:
        assets = (settings.WHITENOISE_ROOT / "app" / "editors.html").read_text()
    except FileNotFoundError:
        raise Unavailable("The editors have not been built. Run `make setup`.") from None
    editor = "agent" if isinstance(page, AgentPage) else "storyline"
    return admin_site.show(
        request,
        "planning/editor.html",
        title,
        assets=assets,
        editor=editor,
        page=page.model_dump(mode="json"),
        crumbs=crumbs,
    )
