"""What the demo prints once it serves: where to chat, how to sign in, and the keys for the API."""

from rich.text import Text

from planloom.demo.keys import demo_key, demo_login, demo_operator
from planloom.demo.projects import has_notebooks
from planning.bundles.spec import Bundle


def welcome(bundle: Bundle, origin: str) -> Text:
    text = Text.assemble(("\nPlanloom is ready.", "bold green"), " Open an address below to chat.\n")
    for tenant in bundle.tenants:
        text.append(f"\nTenant {tenant.slug}\n", "bold")
        client_key = demo_key(tenant.slug, "client")
        chatting = [agent for agent in tenant.agents if agent.kind != "notebook"]
        for agent in chatting:
            text.append(f"  {agent.title or agent.slug}\n    ")
            text.append(f"{origin}/chat/#key={client_key}&agent={agent.slug}\n", "cyan")
        for agent in chatting[:1]:
            text.append("  The widget, on an example page\n    ")
            text.append(f"{origin}/example/#key={client_key}&agent={agent.slug}\n", "cyan")
        if has_notebooks(tenant):
            text.append(
                _login("Notebook workspace", f"{origin}/workspace/", *demo_login(tenant.slug, "analyst"))
            )
        text.append(_login("Admin site", f"{origin}/admin/", *demo_login(tenant.slug, "admin")))
        text.append(f"  Developer key\n    {demo_key(tenant.slug, 'developer')}\n")
    text.append("\nAll tenants\n", "bold")
    text.append(_login("Operator console", f"{origin}/operator/", *demo_operator()))
    text.append("\nIn a terminal: planloom chat 'ADDRESS', with a chat's address from above")
    return text.append(f"\nAPI: {origin}/api/v1\nPress Ctrl-C to stop.")


def _login(title: str, address: str, email: str, password: str) -> Text:
    return Text.assemble(
        f"  {title}\n    ", (address, "cyan"), f"\n    Email: {email}\n    Password: {password}\n"
    )
