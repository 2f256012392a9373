"""A project's files. They live in the database, so that any worker can take the project over."""

from hashlib import sha256

from django.db.models import QuerySet, Sum

from execution.models import ProjectFile
from planning.research.findings import Finding
from planning.research.profiles import profile
from tenants.problems import Fault, Invalid, NotFound, TooLarge

MAX_FILE_BYTES = 50 * 2**20
MAX_PROJECT_BYTES = 300 * 2**20
MAX_FILES = 1000
FILES_DESCRIBED = 12


def files_of(project: str) -> QuerySet[ProjectFile]:
    return ProjectFile.objects.filter(project=project).order_by("path")


def check_path(path: str) -> str:
    parts = path.split("/")
    plain = all(
        part and not part.startswith(".") and len(part.encode(errors="replace")) <= 255 for part in parts
    )
    if not (plain and path.isprintable() and "\\" not in path and len(path) <= 200 and len(parts) <= 8):
        detail = (
            "A path has up to 200 printable characters in up to 8 parts, none of which starts with a dot."
        )
        raise Invalid([Fault("bad_path", "path", detail)])
    return path


def store_file(project: str, path: str, content: bytes) -> None:
    others = files_of(project).exclude(path=check_path(path))
    if len(content) > MAX_FILE_BYTES:
        raise TooLarge(f"A file can be at most {MAX_FILE_BYTES // 2**20} MB.")
    used = others.aggregate(total=Sum("size", default=0))["total"]
    if used + len(content) > MAX_PROJECT_BYTES or others.count() >= MAX_FILES:
        raise TooLarge(
            f"A project can hold {MAX_FILES:,} files, with {MAX_PROJECT_BYTES // 2**20} MB in all."
        )
    for other in others.values_list("path", flat=True):
        if other.startswith(f"{path}/") or path.startswith(f"{other}/"):
            raise Invalid(
                [Fault("bad_path", "path", f'With "{other}", one name would be both a file and a folder.')]
            )
    columns = {"content": content, "size": len(content), "digest": sha256(content).hexdigest(), "profile": ""}
    if not files_of(project).filter(path=path).update(**columns):
        ProjectFile.objects.update_or_create(project=project, path=path, defaults=columns)


def read_file(project: str, path: str) -> bytes:
    content = files_of(project).filter(path=check_path(path)).values_list("content", flat=True).first()
    if content is None:
        raise NotFound("file")
    return bytes(content)


def describe_files(project: str) -> list[Finding]:
    """The newest files, each profiled once."""
    found = []
    for row in files_of(project).defer("content").order_by("-id")[:FILES_DESCRIBED]:
        if not row.profile:
            row.profile = profile(row.path, bytes(row.content))
            files_of(project).filter(id=row.id, digest=row.digest).update(profile=row.profile)
        found.append(
            Finding(id=row.path, source="project", title=row.path, url=None, description=row.profile)
        )
    return found
