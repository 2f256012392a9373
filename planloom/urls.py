"""Every HTTP address. The pages and their assets are static files, served by whitenoise."""

from django.urls import include, path
from django.views.generic import RedirectView

from execution.catalog import rest as catalog
from execution.conversations import guiding_rest as guiding
from execution.conversations import rest as conversations
from execution.log import rest as log
from execution.plans import rest as plans
from execution.privacy import rest as privacy
from execution.projects import cells_rest as cells
from execution.projects import rest as projects
from planloom import monitoring
from planning.agents.rest import AgentBudget, AgentDetail
from planning.editing import rest as editing
from realtime.webhooks import rest as webhooks
from tenants.rest import errors

STORYLINE = "agents/<slug:slug>/storylines/<slug:storyline>"

api = [
    path("agents/<slug:slug>", AgentDetail.as_view()),
    path("agents/<slug:slug>/budget", AgentBudget.as_view()),
    path("conversations", conversations.Conversations.as_view()),
    path("conversations/<uuid:id>", conversations.ConversationDetail.as_view()),
    path("conversations/<uuid:id>/token", conversations.Token.as_view()),
    path("conversations/<uuid:id>/messages", conversations.Messages.as_view()),
    path("conversations/<uuid:id>/cancel", conversations.CancelTurn.as_view()),
    path("conversations/<uuid:id>/plans", conversations.Plans.as_view()),
    path("conversations/<uuid:id>/cards/<slug:card>", guiding.Cards.as_view()),
    path("conversations/<uuid:id>/files", guiding.Files.as_view()),
    path("conversations/<uuid:id>/files/<uuid:file>", guiding.FileContent.as_view()),
    path("conversations/<uuid:id>/storylines/<slug:slug>", guiding.Storylines.as_view()),
    path("conversations/<uuid:id>/events", log.ConversationEvents.as_view()),
    path("conversations/<uuid:id>/export", privacy.ExportConversation.as_view()),
    path("conversations/<uuid:id>/erase", privacy.EraseConversation.as_view()),
    path("users/export", privacy.ExportUser.as_view()),
    path("users/erase", privacy.EraseUser.as_view()),
    path("retention", privacy.Retention.as_view()),
    path("plans/<uuid:id>", plans.PlanDetail.as_view()),
    path("plans/<uuid:id>/events", log.PlanEvents.as_view()),
    path("plans/<uuid:id>/cancel", plans.CancelPlan.as_view()),
    path("plans/<uuid:id>/resume", plans.ResumePlan.as_view()),
    path("plans/<uuid:id>/verdict", plans.PlanVerdict.as_view()),
    path("plans/<uuid:id>/notes", plans.PlanNotes.as_view()),
    path("projects", projects.Projects.as_view()),
    path("projects/<uuid:id>", projects.ProjectDetail.as_view()),
    path("projects/<uuid:id>/conversations", projects.Chats.as_view()),
    path("projects/<uuid:id>/files", projects.Files.as_view()),
    path("projects/<uuid:id>/files/<path:path>", projects.FileContent.as_view()),
    path("projects/<uuid:id>/notebook", cells.NotebookFile.as_view()),
    path("projects/<uuid:id>/cells", cells.Cells.as_view()),
    path("projects/<uuid:id>/cells/<slug:cell>", cells.CellDetail.as_view()),
    path("projects/<uuid:id>/run", cells.Run.as_view()),
    path("projects/<uuid:id>/interrupt", cells.InterruptKernel.as_view()),
    path("projects/<uuid:id>/restart", cells.RestartKernel.as_view()),
    path("projects/<uuid:id>/outputs/<slug:run>", cells.Outputs.as_view()),
    path("agents", editing.Agents.as_view()),
    path("agents/<slug:slug>/config", editing.Configuration.as_view()),
    path("agents/<slug:slug>/versions", editing.Versions.as_view()),
    path("agents/<slug:slug>/versions/<int:number>", editing.VersionDetail.as_view()),
    path("agents/<slug:slug>/storylines", editing.Storylines.as_view()),
    path(STORYLINE, editing.StorylineDetail.as_view()),
    path(f"{STORYLINE}/publish", editing.Publish.as_view()),
    path(f"{STORYLINE}/withdraw", editing.Withdraw.as_view()),
    path(f"{STORYLINE}/discard", editing.Discard.as_view()),
    path("approvals", catalog.Approvals.as_view()),
    path("plans/<uuid:id>/approvals/<int:number>", catalog.ApprovalAnswer.as_view()),
    path("usage", catalog.Usage.as_view()),
    path("webhooks", webhooks.Webhooks.as_view()),
    path("webhooks/<int:id>", webhooks.WebhookDetail.as_view()),
    path("webhooks/<int:id>/test", webhooks.SendTest.as_view()),
    path("webhooks/<int:id>/replay", webhooks.ReplayFailed.as_view()),
    path("webhooks/<int:id>/deliveries", webhooks.Deliveries.as_view()),
    path("webhooks/<int:id>/deliveries/<int:delivery>/replay", webhooks.ReplayDelivery.as_view()),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("", include("planloom.reference.urls")),
    path("healthz", monitoring.alive),
    path("readyz", monitoring.ready),
    path("metrics", monitoring.metrics),
    path("", include("planloom.workspace")),
    path("", include("planloom.sites")),
    path("", RedirectView.as_view(url="/chat/")),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
