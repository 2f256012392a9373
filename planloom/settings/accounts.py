"""How people sign in."""

from planloom.settings.sign_in import mail_settings, oidc_providers

AUTH_USER_MODEL = "tenants.Person"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "/accounts/login/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
ACCOUNT_ADAPTER = "tenants.people.adapter.Accounts"
ACCOUNT_LOGIN_METHODS = {"email"}
# Nobody can sign up, but allauth reads from this which fields an account has.
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_RATE_LIMITS = {"invite": "100/h/user"}
MFA_ADAPTER = "tenants.people.adapter.TwoFactor"
MFA_TOTP_ISSUER = "Planloom"
MFA_TOTP_TOLERANCE = 1
# Whether an address is proven is ours to track: see tenants.people.credentials.
MFA_ALLOW_UNVERIFIED_EMAIL = True
SOCIALACCOUNT_ADAPTER = "tenants.people.sso.SingleSignOn"
SOCIALACCOUNT_PROVIDERS = oidc_providers()
# A form could not lead to the provider, since browsers hold its redirects to form-action too.
SOCIALACCOUNT_LOGIN_ON_GET = True
globals().update(mail := mail_settings())
SENDS_MAIL = bool(mail)
