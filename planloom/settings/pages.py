"""Templates, static files and the look of the admin sites."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PACKAGE.parent / "tenants" / "people" / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["tenants.sites.tables"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tenants.people.adapter.ways_in",
            ],
        },
    }
]

FORMAT_MODULE_PATH = "planloom.formats"
UNFOLD = {
    "SHOW_HISTORY": False,
    "STYLES": ["/static/planloom/site.css", "/static/planloom/frame.css"],
    "SCRIPTS": ["/static/planloom/site.js"],
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/planloom/icon.svg"}],
    "COLORS": {
        "primary": {
            "50": "#f1f3fe",
            "100": "#e3e8fd",
            "200": "#c8d1fc",
            "300": "#9aabff",
            "400": "#8598f8",
            "500": "#6f85f0",
            "600": "#3d56c9",
            "700": "#3247a8",
            "800": "#2a3a87",
            "900": "#25326c",
            "950": "#171e42",
        }
    },
}

WHITENOISE_ROOT = _PACKAGE / "web"
WHITENOISE_INDEX_FILE = True
# Their names hold a hash of their content.
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/assets/"
STATIC_URL = "/static/"
# Served from where they are installed, so that there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True


def _forbid_framing(headers: dict[str, str], path: str, url: str) -> None:
    # The chat is made to be embedded. The pages under /app/ act with a person's cookie.
    if url.startswith("/app/"):
        headers["X-Frame-Options"] = "DENY"


WHITENOISE_ADD_HEADERS_FUNCTION = _forbid_framing
