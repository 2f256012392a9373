"""What the demo prints once it serves: where to chat, and the keys for the API."""

from rich.text import Text

from planloom.demo.keys import demo_key
from planning.bundles.spec import Bundle


def welcome(bundle: Bundle, origin: str) -> Text:
    text = Text.assemble(("\nPlanloom is ready.", "bold green"), " Open an address below to chat.\n")
    for tenant in bundle.tenants:
        text.append(f"\nTenant {tenant.slug}\n", "bold")
        client_key = demo_key(tenant.slug, "client")
        for agent in tenant.agents:
            text.append(f"  {agent.title or agent.slug}\n    ")
            text.append(f"{origin}/chat/#key={client_key}&agent={agent.slug}\n", "cyan")
        text.append(f"  Developer key\n    {demo_key(tenant.slug, 'developer')}\n")
    return text.append(f"\nAPI: {origin}/api/v1\nPress Ctrl-C to stop.")
