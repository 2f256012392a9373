"""What an operator can say about an endpoint and a tenant."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from yarl import URL

from tenants.fields import Closed, Label, Name, Slug, WebAddress
from tenants.vocabulary import Api, Feature, ModelRole, Tier


def _no_password(address: str) -> str:
    url = URL(address)
    if url.user or url.password:
        raise ValueError(
            "An address is shown and audited, so it cannot hold a password. Give that as the key"
        )
    return address


def _host(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.:-]{1,253}(/\d{1,3})?", text) or re.fullmatch(r"[^:]*:\d*", text):
        raise ValueError("Each should be a host name, an IP address or a CIDR range, with no scheme or port")
    return text


def _fits_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if len(text) > 8000 or not (text.isascii() and text.isprintable()):
        raise ValueError("A key is one line of at most 8,000 ASCII characters")
    return SecretStr(text)


Region = Annotated[Name, AfterValidator(str.lower)]
Host = Annotated[str, AfterValidator(_host)]
Seconds = Annotated[float, Field(gt=0, le=3600)]
Count = Annotated[int, Field(ge=1, le=1_000_000_000)]
# In a bundle, null counts as left out, and what is left out is kept. So it is "" that lifts a limit.
LIFTED_BY_BLANK = BeforeValidator(lambda value: None if value == "" else value, str | int | None)


class EndpointSpec(Closed):
    name: Name
    api: Api
    base_url: Annotated[WebAddress, AfterValidator(_no_password)]
    model: Label
    region: Region | None = None
    #: Left out, the stored key is kept for as long as the address is.
    api_key: Annotated[SecretStr, AfterValidator(_fits_a_header)] | None = None
    api_version: Annotated[Name, Field(max_length=32)] | None = None
    timeout: Seconds | None = None
    quick_timeout: Seconds | None = None
    context_tokens: int | None = Field(None, ge=256, le=100_000_000)
    max_concurrent: Count | None = None
    #: Left out, a reservation is kept.
    reserved_for: Annotated[Slug | None, LIFTED_BY_BLANK] = None


class TenantSpec(Closed):
    """A key that is left out keeps what the tenant has, so a partial bundle cannot lift a restriction."""

    slug: Slug
    tier: Tier = "free"
    features: dict[Feature, bool] = {}
    regions: list[Region] = []
    private_hosts: list[Host] = []
    approved_hosts: list[Host] = []
    suspended: bool = False
    max_concurrent: Count = 50
    requests_per_second: Count = 200
    monthly_conversations: Annotated[
        Annotated[int, Field(ge=0, le=1_000_000_000)] | None, LIFTED_BY_BLANK
    ] = None
    retention_days: Annotated[Annotated[int, Field(ge=1, le=36_500)] | None, LIFTED_BY_BLANK] = None
    models: dict[ModelRole, Name] = {}
    grants: list[Name] = []
