"""The pages under /accounts/. Nobody can sign up or change their address."""

from importlib import import_module
from typing import cast

from allauth.account import views
from allauth.mfa.base import views as two_factor
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from tenants.models import Person
from tenants.people import sso
from tenants.people.joining import join
from tenants.people.memberships import home_of, memberships_of

import_module("tenants.people.receivers")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    memberships = memberships_of(cast(Person, request.user))
    return cast(
        HttpResponse, two_factor.IndexView.as_view(extra_context={"memberships": memberships})(request)
    )


@login_required
def home(request: HttpRequest) -> HttpResponse:
    return redirect(home_of(cast(Person, request.user)))


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        return render(request, "account/password_reset.html")
    return cast(HttpResponse, views.password_reset(request))


urlpatterns = [
    path("", account, name="mfa_index"),
    path("home/", home, name="home"),
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("invitation/<slug:token>/", join, name="invitation"),
    path("confirm/", views.reauthenticate, name="account_reauthenticate"),
    path("password/change/", views.password_change, name="account_change_password"),
    path("password/set/", views.password_set, name="account_set_password"),
    path("password/reset/", reset_password, name="account_reset_password"),
    path("password/reset/sent/", views.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/done/",
        RedirectView.as_view(pattern_name="account_login"),
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("two-factor/", two_factor.authenticate, name="mfa_authenticate"),
    path("two-factor/confirm/", two_factor.reauthenticate, name="mfa_reauthenticate"),
    path("two-factor/app/", include("allauth.mfa.totp.urls")),
    path("two-factor/codes/", include("allauth.mfa.recovery_codes.urls")),
    path("sso/", sso.start, name="sso"),
    path("sso/callback/", sso.finish, name="sso_callback"),
]
