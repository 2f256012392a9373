"""Django forms for the sites' own pages, whose fields `sites/field.html` renders."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from tenants.problems import Invalid, TooFast, WrongStage


class SiteForm(forms.Form):
    template_name = "sites/fields.html"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        for field in self.fields.values():
            if not isinstance(field.widget, forms.CheckboxInput | forms.CheckboxSelectMultiple):
                field.widget.attrs.setdefault("class", "site-input")

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Puts each fault beside the field that its place names, or else above the form."""
        try:
            yield
        except Invalid as invalid:
            for fault in invalid.faults:
                name = fault.place.partition("[")[0].replace(".", "_")
                if name in self.fields:
                    self.add_error(name, fault.detail)
                else:
                    self.add_error(None, str(fault)[:1].upper() + str(fault)[1:])
        except (WrongStage, TooFast) as refusal:
            self.add_error(None, str(refusal))


class Words(forms.CharField):
    """A list, typed with commas or on separate lines."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=1000, **options)

    def prepare_value(self, value: Any) -> Any:
        separator = "\n" if isinstance(self.widget, forms.Textarea) else ", "
        return separator.join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        words = (word.strip() for word in (value or "").replace(",", "\n").splitlines())
        return list(dict.fromkeys(filter(None, words)))

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"spellcheck": "false"}


class Address(forms.EmailField):
    def __init__(self) -> None:
        super().__init__(
            label="Email address", max_length=254, widget=forms.EmailInput({"autocomplete": "off"})
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


class AddressForm(SiteForm):
    email = Address()


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None
