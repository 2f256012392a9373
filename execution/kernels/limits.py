"""What one kernel may use, and how a breach is worded."""

from dataclasses import dataclass
from typing import Literal

MB = 1024 * 1024
MAX_ENTRIES = 20_000
MAX_NESTING = 40

Resource = Literal["time", "memory", "processes", "disk", "output"]


@dataclass(frozen=True)
class Breach:
    """Why a cell was stopped from outside, in the shape of an exception."""

    name: str
    message: str


@dataclass(frozen=True)
class Limits:
    """`seconds` and `output_bytes` apply to each cell, the rest to the whole sandbox at any time."""

    seconds: float = 300
    memory_mb: int = 2048
    processes: int = 64
    disk_mb: int = 500
    output_bytes: int = 5_000_000

    def breach(self, resource: Resource) -> Breach:
        match resource:
            case "time":
                return Breach(
                    "TimeLimit",
                    f"The cell ran past the time limit of {self.seconds:g} s. Split up the work.",
                )
            case "memory":
                return Breach(
                    "MemoryLimit",
                    f"The kernel needed more than the memory limit of {self.memory_mb:,} MB. "
                    "Load less data at once.",
                )
            case "processes":
                return Breach(
                    "ProcessLimit",
                    f"The kernel went over the process limit of {self.processes}. Start fewer at once.",
                )
            case "disk":
                return Breach(
                    "DiskLimit",
                    f"The files went over the disk limit of {self.disk_mb:,} MB, {MAX_ENTRIES:,} files "
                    f"or {MAX_NESTING} nested folders. Write less.",
                )
            case "output":
                return Breach(
                    "OutputLimit",
                    f"The cell went over the output limit of {self.output_bytes:,} bytes. "
                    "Show less, or write to a file.",
                )
