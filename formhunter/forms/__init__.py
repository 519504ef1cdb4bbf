"""From a page to its forms, their labels and the request that a browser would send."""

from formhunter.common.redaction import public_url
from formhunter.forms.identity import form_id, is_token
from formhunter.forms.model import Control, Form, Option, Submission
from formhunter.forms.reader import read_forms
from formhunter.forms.submission import build_submission, encode, enctype_of, entries, target_of

__all__ = [
    "Control",
    "Form",
    "Option",
    "Submission",
    "build_submission",
    "encode",
    "enctype_of",
    "entries",
    "form_id",
    "is_token",
    "public_url",
    "read_forms",
    "target_of",
]
