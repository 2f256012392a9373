"""Single sign-on through one OpenID Connect provider. It opens accounts, and grants nothing by itself."""

import logging
from typing import Any, NoReturn, cast

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView, OAuth2LoginView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from tenants.audit import actor_of
from tenants.models import Person
from tenants.people.credentials import audit_account, reclaim
from tenants.people.invitations import is_invited

logger = logging.getLogger(__name__)

PROVIDER = "sso"
FAILED = "The sign-in was cancelled, took too long, or the provider could not be reached."


class _Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_callback_url(self, request: HttpRequest, app: object) -> str:
        return f"{settings.PUBLIC_URL}{reverse('sso_callback')}"


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = _Exchange


class SingleSignOn(DefaultSocialAccountAdapter):  # type: ignore[misc]
    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        verified = [each.email.lower() for each in sociallogin.email_addresses if each.verified]
        if not verified:
            _refuse(request, "The provider did not confirm that your email address is yours.")
        email = verified[0]
        # Otherwise a link could tie a provider's account to whoever happens to be signed in.
        sociallogin.state["process"] = "login"
        if sociallogin.is_existing:
            if sociallogin.user.email != email:
                _refuse(
                    request, "Your address at the provider has changed. Ask an operator to restore access."
                )
            return
        person = Person.objects.filter(email=email).first()
        if person is None:
            if not is_invited(email):
                _refuse(request, f"{email} has no account here. Ask an admin for an invitation.")
            name = _name_in(sociallogin.account.extra_data)
            person = Person.objects.create(email=email, name=name, proven=True, password=make_password(None))
        elif not person.proven:
            reclaim(person, actor=actor_of(person))
        elif SocialAccount.objects.filter(user=person).exists():
            _refuse(request, f"{email} is tied to another of the provider's accounts. Ask an operator.")
        sociallogin.connect(request, person)
        audit_account(person, "Linked single sign-on")

    def on_authentication_error(self, request: HttpRequest, provider: object, **details: Any) -> NoReturn:
        if error := details.get("exception"):
            logger.warning("Single sign-on failed: %r", error)
        _refuse(request, FAILED)


def start(request: HttpRequest) -> HttpResponse:
    return _through(OAuth2LoginView, request)


def finish(request: HttpRequest) -> HttpResponse:
    return _through(OAuth2CallbackView, request)


def _through(view: Any, request: HttpRequest) -> HttpResponse:
    if not settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]:
        raise Http404
    try:
        return cast(HttpResponse, view.adapter_view(_Exchange(request, PROVIDER))(request))
    except requests.RequestException as error:
        logger.warning("Single sign-on failed: %r", error)
        return _refusal(request, FAILED)


def _name_in(claims: dict[str, Any]) -> str:
    name = (claims.get("userinfo") or claims.get("id_token") or {}).get("name") or ""
    return " ".join(str(name).split())[:64]


def _refusal(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "socialaccount/refused.html", {"reason": reason}, status=403)


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    raise ImmediateHttpResponse(_refusal(request, reason))
