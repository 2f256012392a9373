"""What the current tenant is entitled to right now."""

from tenants.models import Assignment


def may_plan_dynamically() -> bool:
    """The Dynamic Planner needs the Pro tier, its switch, and a planning model from the operator."""
    assignment = Assignment.objects.filter(role="planning", agent="").select_related("tenant").first()
    return assignment is not None and assignment.tenant.has_feature("dynamic_planner")
