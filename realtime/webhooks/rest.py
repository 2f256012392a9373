"""The REST calls for webhooks and their deliveries."""

from datetime import datetime
from typing import Any, Literal, get_args
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from execution.models import Delivery, Webhook
from realtime.webhooks import subscriptions
from realtime.webhooks.notices import Notice, Topic
from realtime.webhooks.subscriptions import Subscription
from tenants.access.callers import ADMIN
from tenants.problems import parse
from tenants.rest.base import TenantView, documented
from tenants.rest.paging import PAGING, Page, page_of_rows
from tenants.rest.shapes import Done

State = Literal["pending", "delivered", "failed"]


class SavedWebhook(BaseModel, from_attributes=True):
    id: int
    url: str
    events: list[Topic]
    paused: bool
    created_at: datetime


class Attempt(BaseModel):
    at: datetime
    status: int | None = Field(description="Null if no answer came.")
    error: str | None


class SavedDelivery(BaseModel, from_attributes=True):
    id: int
    message: UUID = Field(description="Its `webhook-id` header.")
    state: State
    created_at: datetime
    due_at: datetime | None = Field(description="When it is next tried.")
    attempts: list[Attempt]
    body: Notice


class DeliveryQuery(BaseModel):
    state: State | None = None


class Replayed(BaseModel):
    deliveries: int


def _shown(row: Webhook | Delivery) -> dict[str, Any]:
    shape = SavedWebhook if isinstance(row, Webhook) else SavedDelivery
    return shape.model_validate(row).model_dump(mode="json")


class Webhooks(TenantView):
    roles = {"GET": ADMIN, "POST": ADMIN}

    @documented("list_webhooks", Page[SavedWebhook], parameters=PAGING)
    def get(self, request: Request) -> Response:
        return page_of_rows(request, Webhook.objects.all(), "id", show=lambda rows: map(_shown, rows))

    @documented("add_webhook", SavedWebhook, status=201, request=Subscription)
    def post(self, request: Request) -> Response:
        """It is told of what happens from now on."""
        wanted = parse(Subscription, self.body())
        return Response(_shown(subscriptions.save_webhook(wanted, actor=self.caller.actor)), 201)


class InWebhook(TenantView):
    roles = {"POST": ADMIN}

    def locate(self, **ids: Any) -> None:
        self.row = subscriptions.find_webhook(ids["id"])


class WebhookDetail(InWebhook):
    roles = dict.fromkeys(("GET", "PUT", "DELETE"), ADMIN)

    @documented("get_webhook", SavedWebhook)
    def get(self, request: Request, id: int) -> Response:
        return Response(_shown(self.row))

    @documented("change_webhook", SavedWebhook, request=Subscription)
    def put(self, request: Request, id: int) -> Response:
        wanted = parse(Subscription, self.body())
        return Response(_shown(subscriptions.save_webhook(wanted, id, actor=self.caller.actor)))

    @documented("delete_webhook", Done)
    def delete(self, request: Request, id: int) -> Response:
        """With its deliveries, sent or not."""
        subscriptions.delete_webhook(id, actor=self.caller.actor)
        return Response({})


class SendTest(InWebhook):
    @documented("test_webhook", SavedDelivery, status=202)
    def post(self, request: Request, id: int) -> Response:
        return Response(_shown(subscriptions.send_test(self.row, actor=self.caller.actor)), 202)


class ReplayFailed(InWebhook):
    @documented("replay_failed_deliveries", Replayed, status=202)
    def post(self, request: Request, id: int) -> Response:
        return Response({"deliveries": subscriptions.replay_failed(self.row, actor=self.caller.actor)}, 202)


class Deliveries(InWebhook):
    roles = {"GET": ADMIN}

    @documented(
        "list_deliveries",
        Page[SavedDelivery],
        parameters=[OpenApiParameter("state", enum=get_args(State)), *PAGING],
    )
    def get(self, request: Request, id: int) -> Response:
        """Newest first."""
        only = parse(DeliveryQuery, request.query_params.dict()).model_dump(exclude_none=True)
        rows = Delivery.objects.filter(webhook=self.row, **only)
        return page_of_rows(request, rows, "-id", show=lambda rows: map(_shown, rows))


class ReplayDelivery(InWebhook):
    @documented("replay_delivery", SavedDelivery, status=202)
    def post(self, request: Request, id: int, delivery: int) -> Response:
        """With the same `webhook-id` and body."""
        return Response(_shown(subscriptions.replay(self.row, delivery, actor=self.caller.actor)), 202)
