"""The `{% table %}` tag, which puts the sites' frame and headings around a table's rows."""

from django import template
from django.template.loader import render_to_string

register = template.Library()


@register.simple_block_tag
def table(content: str, *headings: str, name: str, style: str = "") -> str:
    """A heading that starts with # is over numbers, and an empty one is over buttons."""
    columns = [(heading.removeprefix("#"), heading.startswith("#")) for heading in headings]
    return render_to_string(
        "sites/table.html", {"rows": content, "columns": columns, "name": name, "style": style}
    )
